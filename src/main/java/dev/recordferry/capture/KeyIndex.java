package dev.recordferry.capture;

import dev.recordferry.model.LineReader;
import java.util.function.LongPredicate;

/** Finds the entries of a table's previous state by key. Each key that is found marks its entry as seen. */
interface KeyIndex extends AutoCloseable {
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

    /** Counts the keys that were not seen. A range may be reported in several parts. */
    void countUnseen(RangeCounter counter);

    /**
     * The keys that were not seen and whose {@link KeyShards#leadingInteger} passes both tests. They then count as seen.
     *
     * @param inRange must give the same answer for all integers of a range
     */
    LineReader takeUnseen(LongPredicate inRange, LongPredicate wanted);

    @Override
    void close();
}
