package dev.recordferry.stream.runlog;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.Problem;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.stream.codec.Records;
import java.util.List;
import java.util.Map;

/**
 * An export that failed, before or after it published its run.
 *
 * @param exclusions a digest of the settings that said what must not be exported
 */
public record RecordedFailure(RunEntry entry, String exclusions) {
    private static final Problem REMOVED =
            Problem.of("The reason is no longer recorded, since it may name something that has since been excluded");

    public RecordedFailure {
        requireNonNull(entry);
        requireNonNull(exclusions);
    }

    /** A failure is often resolved by excluding what it names, and that name must not stay in the bucket. */
    RecordedFailure under(String currentExclusions) {
        return exclusions.equals(currentExclusions)
                ? this
                : new RecordedFailure(Records.with(entry, Map.of("problems", List.of(REMOVED))), currentExclusions);
    }
}
