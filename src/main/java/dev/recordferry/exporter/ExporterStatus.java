package dev.recordferry.exporter;

import dev.recordferry.database.ChangeLog;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import dev.recordferry.stream.Manifest;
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
 * @param heldLogBytes how much of its log the source keeps for it, if it does and can be asked from here
 */
public record ExporterStatus(
        String name,
        @Nullable String stream,
        long run,
        @Nullable Instant runTime,
        @Nullable Long newestFullRun,
        @Nullable Instant lastPoll,
        @Nullable Long heldLogBytes,
        @Nullable String error) {
    public static ExporterStatus of(ExportContext source) {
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
                            held(source, newest),
                            null))
                    .orElseGet(() -> new ExporterStatus(name, null, 0, null, null, null, held(source, null), null));
        } catch (FerryException unreachable) {
            return new ExporterStatus(name, null, 0, null, null, null, null, unreachable.getMessage());
        }
    }

    private static @Nullable Long held(ExportContext source, @Nullable Manifest newest) {
        ChangeLog.Position position = LogCapture.lastPosition(source.runs(), newest);
        if (position == null && source.settings().logCapture()) {
            position = ChangeLog.Position.unrecorded(LogCapture.reader(source));
        }
        try {
            return position == null
                    ? null
                    : source.database().heldLogBytes(position).stream()
                            .boxed()
                            .findFirst()
                            .orElse(null);
        } catch (FerryException onTheTargetsSide) {
            return null;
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
            lines.add("Exporter " + name + ": run " + run + " of " + Wording.time(runTime) + ".");
            lines.add("  Last looked at the source " + Wording.duration(Duration.between(lastPoll, Instant.now()))
                    + " ago.");
            lines.add(
                    newestFullRun == null
                            ? "  There is no full run."
                            : "  The newest full run is " + newestFullRun + ".");
        }
        if (heldLogBytes != null) {
            lines.add("  The source holds " + Wording.bytes(heldLogBytes) + " of its log for it."
                    + (run == 0 ? " The next export takes that over, and `export --release` frees it." : ""));
        }
        return lines;
    }
}
