package dev.recordferry.stream.runlog;

import dev.recordferry.model.runlog.ActiveRun;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What has happened since the last export that succeeded. The next one deletes it.
 *
 * @param nextDue as the process that failed knew it
 */
public record CurrentStatus(
        int format,
        @Nullable ActiveRun active,
        @Nullable RecordedFailure failure,
        @Nullable Instant nextDue) {
    public static final CurrentStatus NONE = new CurrentStatus(StatusFile.FORMAT, null, null, null);

    public CurrentStatus withActive(@Nullable ActiveRun run) {
        return new CurrentStatus(format, run, failure, nextDue);
    }

    public CurrentStatus withFailure(RecordedFailure failed, @Nullable Instant due) {
        return new CurrentStatus(format, active, failed, due);
    }
}
