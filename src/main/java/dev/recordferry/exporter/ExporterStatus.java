package dev.recordferry.exporter;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an exporter stands, as the bucket tells it.
 *
 * @param run the newest run; 0 if there is none
 * @param lastPoll when it last looked at the source, with or without finding changes
 */
public record ExporterStatus(
        String name,
        @Nullable String stream,
        long run,
        @Nullable Instant runTime,
        @Nullable Long newestFullRun,
        @Nullable Instant lastPoll,
        @Nullable String error) {
    public static ExporterStatus of(Source source) {
        String name = source.settings().pipeline().name();
        try {
            return source.runs()
                    .newest()
                    .map(newest -> new ExporterStatus(
                            name,
                            newest.stream(),
                            newest.run(),
                            newest.time(),
                            newest.newestFull() == null
                                    ? null
                                    : newest.newestFull().run(),
                            source.runs().confirmed(newest.stream(), newest.run(), newest.time()),
                            null))
                    .orElse(new ExporterStatus(name, null, 0, null, null, null, null));
        } catch (FerryException unreachable) {
            return new ExporterStatus(name, null, 0, null, null, null, unreachable.getMessage());
        }
    }

    public boolean healthy() {
        return error == null;
    }

    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        if (error != null) {
            lines.add("Exporter " + name + ": " + error);
        } else if (runTime == null || lastPoll == null) {
            lines.add("Exporter " + name + ": no run yet.");
        } else {
            lines.add("Exporter " + name + ": run " + run + " of " + Words.time(runTime) + ".");
            lines.add("  Last looked at the source " + Words.duration(Duration.between(lastPoll, Instant.now()))
                    + " ago.");
            lines.add(
                    newestFullRun == null
                            ? "  There is no full run."
                            : "  The newest full run is " + newestFullRun + ".");
        }
        return lines;
    }
}
