package dev.recordferry.capture;

import static dev.recordferry.database.versions.KeyRanges.RANGE_BITS;

import dev.recordferry.storage.scratch.MappedFile;
import dev.recordferry.storage.scratch.Scratch;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Finds the extents of a state: the stretches of consecutive entries whose keys begin with integers of one range. Every
 * entry passes through here, so the loops use nothing but arrays.
 */
final class Extents {
    /** An extent is stored as five longs: its range, then these three, and one that is left to the caller. */
    static final int BYTES = 40;

    static final int OFFSET = 8;
    static final int LENGTH = 16;
    static final int ENTRIES = 24;
    static final int SPARE = 32;

    private static final int LONGS = BYTES / Long.BYTES;

    /** Entries are read in blocks of this size, and an extent ends with its block. */
    private static final int BLOCK = 16 * 1024;

    private final byte[] block = new byte[BLOCK];
    private final long[] inBlock = new long[BLOCK / entrySize((byte) 0) * LONGS];
    private int found;
    private long entriesRead;

    private Extents() {}

    /**
     * Empty if a key is longer than 63 bytes or begins with no integer, if most extents would have one entry, or if the
     * entries are not as many as they should be.
     */
    static Optional<MappedFile> of(Scratch scratch, MappedFile entries, long count) {
        Path file = scratch.newFile();
        boolean complete = Scratch.io(() -> {
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                return new Extents().write(entries, count, out);
            }
        });
        if (!complete) {
            Scratch.io(() -> Files.deleteIfExists(file));
            return Optional.empty();
        }
        return Optional.of(MappedFile.of(scratch, file));
    }

    /** Of an entry whose header is this one byte. */
    static int entrySize(byte header) {
        return 1 + (header >> 1) + Long.BYTES;
    }

    private boolean write(MappedFile entries, long count, OutputStream out) throws IOException {
        long extents = 0;
        for (long offset = 0; offset < entries.size(); ) {
            int length = (int) Math.min(BLOCK, entries.size() - offset);
            entries.get(offset, block, length);
            int used = findInBlock(length, offset);
            extents += found;
            if (used == 0 || extents > count / 2 + 1) {
                return false;
            }
            ByteBuffer encoded = ByteBuffer.allocate(found * BYTES).order(ByteOrder.LITTLE_ENDIAN);
            encoded.asLongBuffer().put(inBlock, 0, found * LONGS);
            out.write(encoded.array());
            offset += used;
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
        while (at < limit && block[at] >= 0 && at + entrySize(block[at]) <= limit) {
            long first = KeyShards.leadingInteger(block, at + 1, at + 1 + (block[at] >> 1));
            if (first == KeyShards.NO_INTEGER || (count > 0 && first >> RANGE_BITS != range)) {
                break;
            }
            range = first >> RANGE_BITS;
            at += entrySize(block[at]);
            count++;
        }
        if (count > 0) {
            int field = LONGS * found++;
            inBlock[field++] = range;
            inBlock[field++] = offset + start;
            inBlock[field++] = (long) at - start;
            inBlock[field] = count;
            entriesRead += count;
        }
        return at;
    }
}
