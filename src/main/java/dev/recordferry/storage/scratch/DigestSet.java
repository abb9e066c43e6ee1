package dev.recordferry.storage.scratch;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.SplittableRandom;

/** An off-heap set of byte strings. It stores a 127-bit digest of each, with a random seed. */
public final class DigestSet implements AutoCloseable {
    private static final int SLOT = 16;

    private final Scratch scratch;
    private final Hasher128 hasher = Hashing.xxh3_128(new SplittableRandom().nextLong());
    private MappedFile slots;
    private long count;

    /** @param expected the estimated number of elements; the set grows if there are more */
    public DigestSet(Scratch scratch, long expected) {
        this.scratch = scratch;
        this.slots = MappedFile.zeros(scratch, Math.max(64, expected + expected / 2) * SLOT);
    }

    /** Returns whether it was new. */
    public boolean add(byte[] value) {
        HashValue128 digest = hasher.hashBytesTo128Bits(value);
        synchronized (this) {
            if (!insert(slots, digest.getMostSignificantBits(), digest.getLeastSignificantBits() | 1)) {
                return false;
            }
            if (++count * SLOT > slots.size() / 4 * 3) {
                grow();
            }
            return true;
        }
    }

    public boolean contains(byte[] value) {
        HashValue128 digest = hasher.hashBytesTo128Bits(value);
        synchronized (this) {
            return slots.getLong(find(slots, digest.getMostSignificantBits(), digest.getLeastSignificantBits() | 1))
                    != 0;
        }
    }

    @Override
    public synchronized void close() {
        slots.close();
    }

    private void grow() {
        MappedFile larger = MappedFile.zeros(scratch, slots.size() * 3);
        for (long at = 0; at < slots.size(); at += SLOT) {
            if (slots.getLong(at) != 0) {
                insert(larger, slots.getLong(at + 8), slots.getLong(at));
            }
        }
        slots.close();
        slots = larger;
    }

    private static boolean insert(MappedFile into, long high, long low) {
        long at = find(into, high, low);
        if (into.getLong(at) != 0) {
            return false;
        }
        into.putLong(at, low);
        into.putLong(at + 8, high);
        return true;
    }

    /** The slot that holds this digest, or else the free one where it belongs. */
    private static long find(MappedFile in, long high, long low) {
        long at = Math.multiplyHigh(high >>> 1, in.size() / SLOT * 2) * SLOT;
        while (in.getLong(at) != 0 && (in.getLong(at) != low || in.getLong(at + 8) != high)) {
            at = at + SLOT == in.size() ? 0 : at + SLOT;
        }
        return at;
    }
}
