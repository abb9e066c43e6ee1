package dev.recordferry.stream;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the exporter remembers of a table: a key and a digest for each row. Later entries override earlier ones.
 *
 * @param base the entries of all rows at some run
 * @param deltas the entries that changed since, oldest first
 * @param digest in place of entries, one digest of all rows of a table that has no key
 */
public record TableState(
        List<Segment> base, List<Segment> deltas, @Nullable String digest) {
    /** A range of complete zstd frames within a state file. */
    public record Segment(String file, long offset, long length, long entries) {}

    public List<Segment> segments() {
        return Stream.concat(base.stream(), deltas.stream()).toList();
    }

    public long entries() {
        return entries(base) + entries(deltas);
    }

    /** Whether the deltas have grown enough that a new base should be written. */
    public boolean needsCompaction() {
        return entries(deltas) > entries(base) / 2 + 10_000;
    }

    private static long entries(List<Segment> segments) {
        return segments.stream().mapToLong(Segment::entries).sum();
    }
}
