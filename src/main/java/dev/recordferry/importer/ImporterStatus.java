package dev.recordferry.importer;

import dev.recordferry.database.Ledger;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import dev.recordferry.stream.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where an importer stands, as the target and the bucket tell it.
 *
 * @param run the last run that it applied; 0 if none
 * @param dataAsOf the latest time at which the source is known to have been as the target is
 * @param nextRunExpires the earliest time at which retention may remove the next run that it needs
 * @param lastError why the last import failed, if it did
 * @param error what is wrong now: it lags, it needs a resync, or its status cannot be read
 */
public record ImporterStatus(
        String name,
        @Nullable String stream,
        long run,
        @Nullable Instant importedAt,
        long newestRun,
        long pendingRuns,
        @Nullable Instant dataAsOf,
        @Nullable Long lagSeconds,
        @Nullable Instant nextRunExpires,
        @Nullable Instant lastErrorAt,
        @Nullable String lastError,
        @Nullable String error) {

    public static ImporterStatus of(ImportContext mirror) {
        Ledger.Contents standing = new Ledger.Contents(Optional.empty(), Optional.empty());
        Optional<Manifest> newest = Optional.empty();
        Optional<Manifest> next = Optional.empty();
        Lag lag = new Lag(null, false, null);
        long pending = 0;
        String error;
        try {
            standing = mirror.database().readLedger(mirror.name());
            lag = Lag.of(mirror, standing.entry());
            newest = mirror.runs().newest();
            error = lag.judge().good() ? null : lag.judge().summary();
            if (standing.entry().map(Ledger.Entry::run).orElse(0L)
                    > newest.map(Manifest::run).orElse(0L)) {
                error =
                        "The bucket lacks runs that the target has had. Check the storage and the pathPrefix, or run `import --resync`.";
            } else if (newest.isPresent()) {
                Manifest last = newest.get();
                Optional<Ledger.Entry> entry = standing.entry().filter(had -> had.run() > 0);
                long needed = entry.map(had -> had.run() + 1)
                        .orElse(
                                last.newestFull() == null
                                        ? last.firstRun()
                                        : last.newestFull().run());
                pending = Math.max(0, last.run() - needed + 1);
                next = pending == 0 ? Optional.empty() : mirror.runs().manifest(needed);
                if (entry.filter(had -> !had.stream().equals(last.stream())).isPresent()) {
                    error = "The exporter has begun a new stream. Run `import --resync`.";
                } else if (pending > 0 && next.isEmpty()) {
                    error = "Run " + needed + ", which it needs next, has expired. Run `import --resync`.";
                }
            }
        } catch (FerryException unreachable) {
            error = unreachable.getMessage();
        }
        Optional<Ledger.Entry> entry = standing.entry().filter(had -> had.run() > 0);
        return new ImporterStatus(
                mirror.name(),
                entry.map(Ledger.Entry::stream).orElse(null),
                entry.map(Ledger.Entry::run).orElse(0L),
                entry.map(Ledger.Entry::importedAt).orElse(null),
                newest.map(Manifest::run).orElse(0L),
                pending,
                lag.asOf(),
                lag.age().map(Duration::toSeconds).orElse(null),
                next.map(Manifest::expires).orElse(null),
                standing.failure().map(Ledger.Failure::at).orElse(null),
                standing.failure().map(Ledger.Failure::message).orElse(null),
                error);
    }

    public boolean healthy() {
        return error == null && lastError == null;
    }

    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        String waiting = pendingRuns > 0
                ? Wording.count(pendingRuns, "run") + " pending"
                : error == null ? "nothing pending" : "needs attention";
        lines.add("Importer " + name + ": "
                + (importedAt == null ? "" : "at run " + run + " since " + Wording.time(importedAt) + ", ") + waiting
                + ".");
        if (dataAsOf != null && lagSeconds != null) {
            lines.add("  Its data is the source's of " + Wording.time(dataAsOf) + ", "
                    + Wording.duration(Duration.ofSeconds(lagSeconds)) + " ago.");
        }
        if (nextRunExpires != null) {
            lines.add("  The next run that it needs may expire from " + Wording.time(nextRunExpires) + ".");
        }
        if (lastErrorAt != null && lastError != null) {
            lines.add("  The last import failed at " + Wording.time(lastErrorAt) + ":");
            lastError.lines().forEach(line -> lines.add("    " + line));
        }
        if (error != null) {
            lines.add("  " + error);
        }
        return lines;
    }
}
