package dev.recordferry.capture;

import dev.recordferry.model.Batch;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Compares only the rows that the source says were written since the last run. Nothing was deleted if the last run's
 * rows and the new keys add up to the rows that the table has now.
 */
public final class FilteredScan implements Comparison {
    private final TableName table;
    private final RowDigests digests;
    private final ShardedIndex last;
    private final List<Long> rowsBefore;
    private final DeleteSearch.Source source;
    private final Scratch scratch;
    private final StateEntryWriter entries;
    private final Spool addedKeys;
    private final AtomicLongArray added;
    private long[] rows = {};

    /** @param rowsBefore in each shard; empty if the last run did not count them */
    public FilteredScan(
            TableName table,
            RowDigests digests,
            ShardedIndex last,
            List<Long> rowsBefore,
            DeleteSearch.Source source,
            Scratch scratch) {
        this.table = table;
        this.digests = digests;
        this.last = last;
        this.rowsBefore = rowsBefore;
        this.source = source;
        this.scratch = scratch;
        this.entries = new StateEntryWriter(table, scratch);
        this.addedKeys = new Spool(scratch);
        this.added = new AtomicLongArray(last.shards().count());
    }

    @Override
    public Classified classify(Batch batch) {
        List<Row> kept = batch.kept();
        List<byte[]> keys = kept.stream().map(Row::keyLine).toList();
        int[] shards = keys.stream().mapToInt(last.shards()::of).toArray();
        last.forEach(Arrays.stream(shards).distinct().filter(shard -> !last.isLoaded(shard)), last::shard);
        StateEntryWriter.Frame frame = entries.new Frame();
        List<Row> changed = new ArrayList<>();
        for (int i = 0; i < shards.length; i++) {
            long digest = digests.of(kept.get(i).line());
            StateIndex.Match match = last.shard(shards[i]).match(keys.get(i), digest);
            if (match == StateIndex.Match.UNKNOWN) {
                added.incrementAndGet(shards[i]);
                addedKeys.add(keys.get(i));
            }
            if (match != StateIndex.Match.SAME) {
                frame.row(keys.get(i), digest);
                changed.add(kept.get(i));
            }
        }
        frame.write();
        return new Classified(changed, List.of());
    }

    @Override
    public Remainder finish() {
        rows = new long[added.length()];
        if (rowsBefore.size() == rows.length) {
            Arrays.setAll(rows, shard -> rowsBefore.get(shard) + added.get(shard));
        } else {
            last.forEach(
                    IntStream.range(0, rows.length),
                    shard -> rows[shard] = last.shard(shard).rows() + added.get(shard));
        }
        LineReader deleted = () -> null;
        if (LongStream.of(rows).sum() != source.rows()) {
            DeleteSearch search = new DeleteSearch(table, last, rows, source, scratch);
            deleted = search.find(addedKeys);
            rows = search.rowsNow();
        }
        addedKeys.close();
        last.close();
        return new Remainder(Operation.DELETE, entries.withTombstones(deleted));
    }

    @Override
    public State state() {
        return new State(
                false, entries.files(), null, LongStream.of(rows).boxed().toList());
    }
}
