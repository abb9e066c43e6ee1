package dev.recordferry.exporter.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.masking.Masks;
import dev.recordferry.masking.policy.LastRun;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.ObjectNames;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.TableRun;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The number and kind of the next run, decided from the bucket.
 *
 * @param previous the run that this one is compared with; null at the start of a stream
 * @param follows the attempt of the run before, which may be of another stream
 * @param since the {@code earliestDate} that applies to this run
 * @param latest the newest readable run, whose masks are compared even across a restart
 * @param maskedSince as in the manifest
 */
public record RunPlan(
        long run,
        String attempt,
        @Nullable Manifest previous,
        @Nullable String follows,
        String stream,
        int seed,
        boolean full,
        @Nullable Instant since,
        Instant time,
        @Nullable Manifest latest,
        @Nullable Long maskedSince) {

    /** To be called before the snapshot is taken, which is then later than the previous run's, whoever took that. */
    public static RunPlan next(Runs runs, ExporterSettings settings, ExportOptions options) {
        Manifest newest = (options.restart() ? Runs.ifReadable(runs::newest) : runs.newest()).orElse(null);
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        Instant earliestDate = settings.pipeline().earliestDate();
        String attempt = ObjectNames.newAttempt();
        String follows = newest == null ? null : newest.attempt();
        if (newest == null || options.restart()) {
            boolean full = options.full() || earliestDate == null;
            long run = (options.restart() ? runs.highestNumber() : 0) + 1;
            String stream = UUID.randomUUID().toString();
            int seed = new SecureRandom().nextInt(Integer.MAX_VALUE);
            Manifest latest = newest != null ? newest : newestReadable(runs).orElse(null);
            return new RunPlan(
                    run, attempt, null, follows, stream, seed, full, full ? null : earliestDate, now, latest, null);
        }
        Manifest.FullRun lastFull = newest.newestFull();
        boolean due = lastFull == null
                ? earliestDate == null
                : !now.isBefore(lastFull.time().plus(settings.retention()));
        boolean full = options.full() || due;
        long run = newest.run() + 1;
        return new RunPlan(
                run, attempt, newest, follows, newest.stream(), newest.seed(), full, null, now, newest, null);
    }

    public Map<TableName, TableRun> previousTables() {
        return previous == null ? Map.of() : previous.byTable();
    }

    public Manifest.@Nullable Log latestLog() {
        return latest == null ? null : latest.log();
    }

    /** The previous run's masks, for comparison. */
    public @Nullable LastRun lastRun(String identity) {
        return latest == null
                ? null
                : new LastRun(
                        latest.catalog(),
                        latest.tables().stream().collect(toMap(TableRun::table, TableRun::masks)),
                        latest.maskedSince() != null,
                        latest.source().equals(identity),
                        latest.departed());
    }

    /** The plan once the masks are known: a full run if they invalidate the earlier runs, or those are unreadable. */
    public RunPlan withMasks(Masks masks) {
        if (!masks.enforced()) {
            return this;
        }
        boolean standalone = latest == null || latest.run() != run - 1 || masks.outdatesRuns();
        long oldest = standalone || latest == null ? run : requireNonNullElse(latest.maskedSince(), 1L);
        return new RunPlan(
                run, attempt, previous, follows, stream, seed, full || standalone, since, time, latest, oldest);
    }

    /** Whether earlier runs are to be deleted because the masks changed. */
    public boolean masksChanged() {
        return run > 1 && Objects.equals(maskedSince, run);
    }

    private static Optional<Manifest> newestReadable(Runs runs) {
        return runs.numbers().stream()
                .sorted(Comparator.reverseOrder())
                .map(number -> Runs.ifReadable(() -> runs.manifest(number)))
                .flatMap(Optional::stream)
                .findFirst();
    }

    /** The tables of the previous run that this one lacks. */
    public List<TableName> vanished(Catalog catalog) {
        return previousTables().keySet().stream()
                .filter(name -> catalog.table(name).isEmpty())
                .toList();
    }

    public Manifest manifest(
            SourcePosition source,
            Catalog catalog,
            List<TableRun> tables,
            Duration retention,
            Manifest.@Nullable Log log,
            List<String> changedDefinitions) {
        Set<TableName> departed = new TreeSet<>(vanished(catalog));
        if (previous != null) {
            departed.addAll(previous.departed());
        }
        tables.forEach(table -> departed.remove(table.table()));
        Manifest.FullRun newestFull =
                full ? new Manifest.FullRun(run, time) : previous == null ? null : previous.newestFull();
        return new Manifest(
                Manifest.FORMAT,
                stream,
                previous == null ? run : previous.firstRun(),
                run,
                attempt,
                follows,
                source.asOf(),
                source.asOf().equals(time) ? null : time,
                full,
                newestFull,
                since,
                source.identity(),
                source.origin(),
                seed,
                retention.toMillis() / 3_600_000.0,
                catalog,
                tables,
                List.copyOf(departed),
                maskedSince,
                log,
                source.unchangedUntil(),
                new Manifest.Summary(
                        Duration.between(time, Instant.now()).truncatedTo(ChronoUnit.MILLIS), changedDefinitions));
    }
}
