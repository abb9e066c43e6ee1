package dev.recordferry.backfill.cursor;

import dev.recordferry.backfill.RowBatch;
import dev.recordferry.backfill.sql.SelectedColumn;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.jspecify.annotations.Nullable;

/** The rows of one cursor, cut into batches. It reads one row ahead, to know whether a batch is the last. */
public final class CursorBatches {
    private static final long BATCH_BYTES = 8 << 20;
    private static final int BYTES_PER_VALUE = 64;

    private final List<SelectedColumn> fields;
    private final List<SelectedColumn> key;
    private final Supplier<Object @Nullable []> source;
    private final long limit;
    private @Nullable Map<String, Object> ahead;
    private long aheadBytes;
    private long taken;

    private CursorBatches(
            List<SelectedColumn> fields, List<SelectedColumn> key, Supplier<Object @Nullable []> source, long limit) {
        this.fields = fields;
        this.key = key;
        this.source = source;
        this.limit = limit;
        advance();
    }

    /** Straight from the cursor, up to a limit. */
    static CursorBatches live(StreamingCursor.Opening opening, Iterator<?> rows, List<SelectedColumn> key, long limit) {
        return new CursorBatches(opening.fields(), key, counted(opening, rows), limit);
    }

    /** Reads the cursor to its end and closes it. The rows wait in a temporary file. */
    static CursorBatches setAside(
            StreamingCursor.Opening opening,
            Iterator<?> rows,
            List<SelectedColumn> key,
            Scratch scratch,
            Throttle pace) {
        Spool spool = Spool.encrypted(scratch);
        Supplier<Object @Nullable []> source = counted(opening, rows);
        List<Object[]> group = new ArrayList<>();
        long bytes = 0;
        for (Object[] row = source.get(); row != null; row = source.get()) {
            group.add(row);
            bytes += Stream.of(row).mapToLong(CursorBatches::bytes).sum();
            if (bytes > BATCH_BYTES / 32) {
                pace.check();
                spool.add(SerializationUtils.serialize(group.toArray(Object[][]::new)));
                group.clear();
                bytes = 0;
            }
        }
        spool.add(SerializationUtils.serialize(group.toArray(Object[][]::new)));
        opening.close();
        LineReader groups = spool.read();
        Deque<Object[]> ready = new ArrayDeque<>();
        return new CursorBatches(
                opening.fields(),
                key,
                () -> {
                    byte[] next = ready.isEmpty() ? groups.next() : null;
                    if (next != null) {
                        Collections.addAll(ready, SerializationUtils.<Object[][]>deserialize(next));
                    }
                    return ready.poll();
                },
                Long.MAX_VALUE);
    }

    private static Supplier<Object @Nullable []> counted(StreamingCursor.Opening opening, Iterator<?> rows) {
        AtomicLong count = new AtomicLong();
        return () -> {
            if (rows.hasNext()
                    && rows.next() instanceof Map<?, ?> row
                    && row.size() == opening.fields().size()) {
                count.incrementAndGet();
                return row.values().toArray();
            }
            if (!opening.endedAfter(count.get())) {
                throw edited("did not hand on all rows of the cursor");
            }
            return null;
        };
    }

    public boolean hasBatch() {
        return ahead != null && taken < limit;
    }

    /** Whether the selection has no rows beyond those that were taken. */
    public boolean exhausted() {
        return ahead == null;
    }

    public RowBatch take(int size) {
        List<Map<String, Object>> rows = new ArrayList<>();
        long bytes = 0;
        while (ahead != null && taken < limit && rows.size() < size && bytes < BATCH_BYTES) {
            rows.add(ahead);
            bytes += aheadBytes;
            taken++;
            advance();
        }
        KeysetPosition last = key.isEmpty() ? null : KeysetPosition.of(key, rows.get(rows.size() - 1));
        if (last != null && ahead != null && last.sameAs(KeysetPosition.of(key, ahead))) {
            throw new FerryException("Two selected rows now have the key " + last.show(key)
                    + ", and a place between them would pass over one. Make the key unique, and run it again.");
        }
        return new RowBatch(rows, last);
    }

    private void advance() {
        Object[] values = source.get();
        ahead = null;
        if (values != null) {
            Map<String, Object> row = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            aheadBytes = 0;
            for (int i = 0; i < values.length; i++) {
                row.put(fields.get(i).name(), values[i]);
                aheadBytes += bytes(values[i]);
            }
            ahead = row;
        }
    }

    /** About how much heap a value takes. */
    static long bytes(@Nullable Object value) {
        return BYTES_PER_VALUE
                + (value instanceof String text
                        ? 2L * text.length()
                        : value instanceof byte[] bytes ? bytes.length : 0);
    }

    public static FerryException edited(String what) {
        return new FerryException("The route " + what + ". Check your edits in routes/backfill.yaml.");
    }
}
