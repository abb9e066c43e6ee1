package dev.recordferry.capture;

import dev.recordferry.model.LineReader;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;

/**
 * A base and its deltas, each in the index that suits it: the base is large and mostly in order, and the deltas are few
 * and scattered. An entry of the deltas, even a tombstone, hides the base's entry for the same key.
 */
record LayeredIndex(RangeIndex base, StateIndex deltas) implements KeyIndex {
    private KeyIndex layerOf(byte[] key) {
        return deltas.hasEntry(key) ? deltas : base;
    }

    @Override
    public long rows() {
        AtomicLong rows = new AtomicLong();
        countRows((first, keys) -> rows.addAndGet(keys));
        return rows.get();
    }

    @Override
    public StateIndex.Match match(byte[] key, long digest) {
        return layerOf(key).match(key, digest);
    }

    @Override
    public void markPresent(byte[] key) {
        layerOf(key).markPresent(key);
    }

    @Override
    public void countRows(RangeCounter counter) {
        base.countRows(counter);
        deltas.countRows(counter);
        deltas.forEachKeyWithEntry(key -> {
            if (base.contains(key)) {
                counter.add(KeyShards.leadingInteger(key), -1);
            }
        });
    }

    @Override
    public void forEachKey(Consumer<byte[]> action) {
        deltas.forEachKey(action);
        base.forEachKey(key -> {
            if (!deltas.hasEntry(key)) {
                action.accept(key);
            }
        });
    }

    @Override
    public LineReader takeUnseen(LongUnaryOperator integers, Predicate<byte[]> wanted) {
        return LineReader.concat(List.of(
                () -> deltas.takeUnseen(integers, wanted),
                () -> base.takeUnseen(integers, key -> wanted.test(key) && !deltas.hasEntry(key))));
    }

    @Override
    public void close() {
        base.close();
        deltas.close();
    }
}
