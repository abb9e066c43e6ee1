package dev.recordferry.database;

import dev.recordferry.model.LineReader;

/** Room outside the heap, for an engine that has no temporary tables. Closing it removes all that is in it. */
public interface TempSpace extends AutoCloseable {
    /** Byte strings, to be read back in the order in which they came. Several threads may add. */
    interface Pile extends AutoCloseable {
        void add(byte[] bytes);

        long count();

        LineReader read();

        @Override
        void close();
    }

    /** A set of keys. It holds only their digests. */
    interface KeySet extends AutoCloseable {
        /** Returns whether it was new. */
        boolean add(byte[] key);

        boolean contains(byte[] key);

        @Override
        void close();
    }

    Pile pile();

    /** A set that grows if more keys come than expected. */
    KeySet keySet(long expected);

    @Override
    void close();
}
