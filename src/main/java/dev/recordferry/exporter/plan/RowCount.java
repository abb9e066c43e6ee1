package dev.recordferry.exporter.plan;

import dev.recordferry.capture.RangeCounts;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.versions.RowVersions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The counting of one table's rows at the source. Both ways are exact.
 *
 * @param queries may run in parallel
 * @param result to be asked for after all queries have run
 */
record RowCount(List<Runnable> queries, Supplier<VersionCapture.Filtered> result) {
    /**
     * The quicker way if nothing was deleted. It also finds the parts that have no written rows.
     *
     * @param ranges given the number of rows, prepares a second count, in case the first shows deletes
     */
    static RowCount byParts(List<RowVersions.Part> parts, Function<Long, Optional<RangeCounts>> ranges) {
        RowVersions.Count[] counts = new RowVersions.Count[parts.size()];
        List<Runnable> queries = IntStream.range(0, counts.length)
                .<Runnable>mapToObj(i -> () -> counts[i] = parts.get(i).count().get())
                .toList();
        return new RowCount(queries, () -> {
            List<Snapshot.Slice> written = new ArrayList<>();
            for (int i = 0; i < counts.length; i++) {
                if (counts[i].written() > 0) {
                    written.add(
                            new Snapshot.Slice(counts[i].written(), parts.get(i).written()));
                }
            }
            long rows = Arrays.stream(counts).mapToLong(RowVersions.Count::rows).sum();
            return new VersionCapture.Filtered(() -> rows, written, () -> {
                Optional<RangeCounts> second = ranges.apply(rows);
                second.ifPresent(found -> found.queries().forEach(Runnable::run));
                return second;
            });
        });
    }

    /**
     * The quicker way if rows were deleted, since finding those needs no second count. Each count is a slice without rows
     * that follows a slice of written rows. So the source finds those pages still in its cache, and works while the
     * exporter does.
     */
    static RowCount byRanges(List<RowVersions.Part> parts, RangeCounts ranges, long expectedWrites) {
        List<Snapshot.Slice> slices = new ArrayList<>();
        Iterator<Snapshot.Slice> counts =
                ranges.queries().stream().map(RowCount::withoutRows).iterator();
        for (RowVersions.Part part : parts) {
            slices.add(new Snapshot.Slice(expectedWrites / parts.size(), part.written()));
            if (counts.hasNext()) {
                slices.add(counts.next());
            }
        }
        counts.forEachRemaining(slices::add);
        return new RowCount(
                List.of(), () -> new VersionCapture.Filtered(ranges::rows, slices, () -> Optional.of(ranges)));
    }

    private static Snapshot.Slice withoutRows(Runnable query) {
        return new Snapshot.Slice(0, () -> {
            query.run();
            return () -> null;
        });
    }
}
