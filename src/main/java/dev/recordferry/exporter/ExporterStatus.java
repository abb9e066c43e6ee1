package dev.recordferry.exporter;

import dev.recordferry.database.ChangeLog;
import dev.recordferry.exporter.plan.ExportContext;
import dev.recordferry.exporter.plan.LogCapture;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.stream.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An exporter's status, read from the bucket.
 *
 * @param run the newest run; 0 if there is none
 * @param lastPoll when it last read the source, with or without finding changes
 * @param heldLogBytes how much log the source retains for it; null if none, or if the source is unreachable
 * @param lastError why the last export failed, on whichever host, without details; null once one has succeeded
 * @param error why the status could not be read
 */
public record ExporterStatus(
        String name,
        @Nullable String stream,
        long run,
        @Nullable Instant runTime,
        @Nullable Long newestFullRun,
        @Nullable Instant lastPoll,
        @Nullable Long heldLogBytes,
        @Nullable Problem lastError,
        @Nullable Instant lastErrorAt,
        @Nullable Problem error) {
    public static ExporterStatus of(ExportContext context, ExportRecorder recorder) {
        String name = context.settings().pipeline().name();
        try {
            Manifest newest = context.runs().newest().orElse(null);
            RunEntry failure = recorder.current().failure();
            // After a failed later step, the last problem is the cause.
            Problem lastError = failure == null
                    ? null
                    : failure.problems().get(failure.problems().size() - 1);
            Instant lastErrorAt = failure == null ? null : failure.ended();
            if (newest == null) {
                return new ExporterStatus(
                        name, null, 0, null, null, null, retainedLogBytes(context, null), lastError, lastErrorAt, null);
            }
            Long newestFull =
                    newest.newestFull() == null ? null : newest.newestFull().run();
            Instant lastPoll = context.runs().lastConfirmedAt(newest.stream(), newest.run(), newest.time());
            Long logBytes = retainedLogBytes(context, newest);
            return new ExporterStatus(
                    name,
                    newest.stream(),
                    newest.run(),
                    newest.time(),
                    newestFull,
                    lastPoll,
                    logBytes,
                    lastError,
                    lastErrorAt,
                    null);
        } catch (FerryException unreachable) {
            return new ExporterStatus(name, null, 0, null, null, null, null, null, null, unreachable.problem());
        }
    }

    private static @Nullable Long retainedLogBytes(ExportContext context, @Nullable Manifest newest) {
        ChangeLog.Position position = LogCapture.lastPosition(context.runs(), newest);
        if (position == null && context.settings().logCapture()) {
            position = ChangeLog.Position.unrecorded(LogCapture.reader(context));
        }
        try {
            OptionalLong bytes =
                    position == null ? OptionalLong.empty() : context.database().retainedLogBytes(position);
            return bytes.isPresent() ? bytes.getAsLong() : null;
        } catch (FerryException sourceUnreachable) {
            return null;
        }
    }

    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        if (error != null) {
            lines.add("Exporter " + name + ": its status cannot be read.");
        } else if (runTime == null || lastPoll == null) {
            lines.add("Exporter " + name + ": no run yet.");
        } else {
            lines.add("Exporter " + name + ": run " + run + " of " + Wording.time(runTime) + ".");
            lines.add("  Last looked at the source " + Wording.duration(Duration.between(lastPoll, Instant.now()))
                    + " ago.");
            String full = newestFullRun == null ? "There is no full run" : "The newest full run is " + newestFullRun;
            lines.add("  " + full + ".");
        }
        if (heldLogBytes != null) {
            lines.add("  The source holds " + Wording.bytes(heldLogBytes) + " of its log for it."
                    + (run == 0 ? " The next export takes that over, and `export --release` frees it." : ""));
        }
        return lines;
    }
}
