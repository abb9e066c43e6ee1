package dev.recordferry.capture;

import dev.recordferry.model.LineReader;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;

/** Finds the entries of a table's previous state by key. Each key that is found marks its entry as seen. */
interface KeyIndex extends AutoCloseable {
    /** For {@link #takeUnseen}. */
    LongUnaryOperator ALL_INTEGERS = first -> -1L;

    /** Receives a {@link KeyShards#leadingInteger}, and a number of keys in its range. */
    interface RangeCounter {
        void add(long first, long keys);
    }

    /** How many rows the table had. */
    long rows();

    /** Compares a row's digest with its entry. Threads may call it at once, each key only once. */
    StateIndex.Match match(byte[] key, long digest);

    /** For a key that was read without its row. */
    void markPresent(byte[] key);

    /** Counts the keys of the {@link #rows}, seen or not. A range may be reported in several parts, even negative ones. */
    void countRows(RangeCounter counter);

    /** Gives the keys of the {@link #rows}, seen or not. */
    void forEachKey(Consumer<byte[]> action);

    /**
     * The wanted keys among those that were not seen. They then count as seen.
     *
     * @param integers is asked first. Given any {@link KeyShards#leadingInteger} of a range, it returns the {@link
     *     KeyShards#bitOf} each integer in that range whose keys may be wanted.
     */
    LineReader takeUnseen(LongUnaryOperator integers, Predicate<byte[]> wanted);

    @Override
    void close();
}
