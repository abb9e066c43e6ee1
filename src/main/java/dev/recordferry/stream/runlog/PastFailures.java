package dev.recordferry.stream.runlog;

import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.storage.Storage;
import java.util.ArrayList;
import java.util.List;

/** The failures that a later export has resolved, or followed with another. */
public final class PastFailures {
    private static final Contents EMPTY = new Contents(StatusFile.FORMAT, List.of());

    /** The stored failures, oldest first. */
    public record Contents(int format, List<RecordedFailure> failures) {}

    private final StatusFile<Contents> file;

    PastFailures(Storage storage) {
        this.file = new StatusFile<>(storage, "failures", Contents.class);
    }

    List<RunEntry> entries() {
        return stored().stream().map(RecordedFailure::entry).toList();
    }

    /** The exclusions are those of the exporter that is writing. */
    public void add(RecordedFailure failure, String exclusions) {
        List<RecordedFailure> all = new ArrayList<>(stored());
        all.add(failure);
        write(all, exclusions);
    }

    /** Stores them again, under the current key and exclusions. */
    public void rewrite(String exclusions) {
        file.readOr(EMPTY).ifPresent(contents -> write(contents.failures(), exclusions));
    }

    /** Writes only if some failure was recorded under other exclusions. */
    public void forgetExcluded(String exclusions) {
        List<RecordedFailure> all = stored();
        if (all.stream().anyMatch(failure -> !failure.exclusions().equals(exclusions))) {
            write(all, exclusions);
        }
    }

    private List<RecordedFailure> stored() {
        return file.readOr(EMPTY).orElse(EMPTY).failures();
    }

    private void write(List<RecordedFailure> all, String exclusions) {
        List<RunEntry> kept =
                RunLog.bounded(all.stream().map(RecordedFailure::entry).toList());
        List<RecordedFailure> failures = all.stream()
                .filter(failure -> kept.contains(failure.entry()))
                .map(failure -> failure.under(exclusions))
                .toList();
        file.write(new Contents(StatusFile.FORMAT, failures));
    }
}
