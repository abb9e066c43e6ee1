package dev.recordferry.database.versions;

import dev.recordferry.model.LineReader;
import java.util.BitSet;

/** A table's rows by hash buckets of their whole key, whatever its types. Each query reads the whole table. */
public interface KeyHashes {
    /**
     * The bucket in which the source puts this key: the low bits of its hash.
     *
     * @param buckets a power of two, as in the other methods
     */
    int bucketOf(byte[] key, int buckets);

    /** Whether each key is several times as long as a bucket's number, as one with a UUID is. */
    boolean hasLongKeys();

    /** For each bucket that has rows, a line with its number and the count of rows. */
    LineReader counts(int buckets);

    /** For each row, a line with its bucket's number. The source needs no memory for that, however many the buckets. */
    LineReader bucketsOfRows(int buckets);

    /** The keys of the rows in the wanted buckets, as lines. */
    LineReader keys(BitSet wanted, int buckets);
}
