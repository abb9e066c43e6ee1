package dev.recordferry.database.postgres.read;

import static java.util.stream.Collectors.toSet;

import java.util.Arrays;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/**
 * Which transactions a snapshot sees.
 *
 * @param oldestOpen all before this had ended
 * @param next none from this on had begun
 * @param open those between that had not ended
 */
public record SnapshotTransactions(long oldestOpen, long next, Set<Long> open) {
    /** From the text of {@code pg_current_snapshot()}. */
    public static SnapshotTransactions parse(String snapshot) {
        String[] parts = snapshot.split(":", -1);
        return new SnapshotTransactions(
                Long.parseLong(parts[0]),
                Long.parseLong(parts[1]),
                Arrays.stream(StringUtils.split(parts[2], ','))
                        .map(Long::valueOf)
                        .collect(toSet()));
    }

    /** The log has only the low 32 bits of an id, but it lies within two billion of the snapshot's. */
    public boolean sees(int committed) {
        long id = next + (committed - (int) next);
        return id < next && !open.contains(id);
    }
}
