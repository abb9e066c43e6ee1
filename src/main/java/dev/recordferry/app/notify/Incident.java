package dev.recordferry.app.notify;

import static java.util.stream.Collectors.joining;

import dev.recordferry.model.Digest;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runlog.RunEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * A failure that has repeated, with no success in between.
 *
 * @param kind the same for failures that differ only in their numbers and file names
 * @param since when it first happened
 * @param last when it last happened
 * @param owed whether the webhook did not take the last message
 */
record Incident(String kind, Instant since, Instant last, boolean owed) {
    static Incident of(RunEntry failure) {
        return new Incident(kindOf(failure.problems()), failure.firstBegan(), failure.ended(), false);
    }

    /** Only a remedy's first line counts, since a run may add a line after it has recorded its failure. */
    static String kindOf(List<Problem> problems) {
        String summary = problems.stream()
                .map(Problem::withoutAddresses)
                .map(it -> it.what() + " " + it.where() + " " + StringUtils.substringBefore(it.remedy(), '\n'))
                .distinct()
                .collect(joining(" "));
        return Digest.of(summary.replaceAll("(?<!\\S)[^\\s/]*+/\\S*+|\\b\\d[\\d.,]*+(?: (?:s|min|h|days)\\b ?)?", ""));
    }

    /** Whether a repetition at this time is posted: once in each day after the first, or if a message is owed. */
    boolean isDueAt(Instant now) {
        return owed
                || Duration.between(since, now).toDays()
                        > Duration.between(since, last).toDays();
    }
}
