package dev.recordferry.capture;

import static dev.recordferry.capture.Extents.entrySize;
import static dev.recordferry.database.versions.KeyRanges.RANGE_BITS;

import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Divides a base into {@link Extents}. Every entry passes through here, so the loops use nothing but arrays. */
final class ExtentFinder {
    /** Entries are read in blocks of this size, and an extent ends with its block. */
    private static final int BLOCK = 64 * 1024;

    private final byte[] block = new byte[BLOCK];
    private final long[] inBlock = new long[BLOCK / entrySize((byte) 0) * Extents.LONGS];
    private int found;
    private long entriesRead;
    private long lastRange = Long.MIN_VALUE;
    private long rangeChanges;

    private ExtentFinder() {}

    /**
     * Empty if a key is longer than 63 bytes or begins with no integer, if most extents would have one entry, if a range
     * has very many, or if the entries are not as many as they should be.
     */
    static Optional<Extents> find(Scratch scratch, Path entries, long count) {
        Path file = scratch.newFile();
        ExtentFinder finder = new ExtentFinder();
        boolean complete = Scratch.io(() -> {
            try (InputStream in = Files.newInputStream(entries);
                    OutputStream out = Files.newOutputStream(file)) {
                return finder.write(in, count, out);
            }
        });
        if (!complete) {
            Scratch.io(() -> Files.deleteIfExists(file));
            return Optional.empty();
        }
        return Extents.of(scratch, MappedFile.of(scratch, file), finder.rangeChanges);
    }

    private boolean write(InputStream in, long count, OutputStream out) throws IOException {
        long offset = 0;
        for (int length = in.readNBytes(block, 0, BLOCK); length > 0; ) {
            int used = findInBlock(length, offset);
            if (used == 0 || rangeChanges > count / 2 + 1) {
                return false;
            }
            ByteBuffer encoded = ByteBuffer.allocate(found * Extents.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            encoded.asLongBuffer().put(inBlock, 0, found * Extents.LONGS);
            out.write(encoded.array());
            offset += used;
            int left = length - used;
            System.arraycopy(block, used, block, 0, left);
            length = left + in.readNBytes(block, left, BLOCK - left);
        }
        return entriesRead == count;
    }

    /** Returns where it stopped: at an entry that the block cuts off, or whose key does not suit. */
    private int findInBlock(int length, long offset) {
        int at = 0;
        found = 0;
        for (int end = add(at, length, offset); end > at; end = add(at, length, offset)) {
            at = end;
        }
        return at;
    }

    /** Adds the extent that begins here, if any, and returns its end. */
    private int add(int start, int limit, long offset) {
        int at = start;
        int count = 0;
        long range = 0;
        long integers = 0;
        while (count < Extents.MAX_ENTRIES && at < limit && block[at] >= 0 && at + entrySize(block[at]) <= limit) {
            long first = KeyShards.leadingInteger(block, at + 1, at + 1 + (block[at] >> 1));
            if (first == KeyShards.NO_INTEGER || (count > 0 && first >> RANGE_BITS != range)) {
                break;
            }
            range = first >> RANGE_BITS;
            integers |= KeyShards.bitOf(first);
            at += entrySize(block[at]);
            count++;
        }
        if (count > 0) {
            int field = Extents.LONGS * found++;
            inBlock[field] = range;
            inBlock[field + 1] = Extents.position(offset + start, at - start, count);
            inBlock[field + 2] = integers;
            entriesRead += count;
            rangeChanges += range == lastRange ? 0 : 1;
            lastRange = range;
        }
        return at;
    }
}
