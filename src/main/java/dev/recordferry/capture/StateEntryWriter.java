package dev.recordferry.capture;

import com.github.luben.zstd.ZstdCompressCtx;
import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Limits;
import dev.recordferry.storage.scratch.Scratch;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes state entries to temporary files of zstd frames. An entry is a varint of twice the key's length, plus one if
 * the row was deleted; the key; and the row's digest as eight little-endian bytes.
 */
public final class StateEntryWriter {
    private static final long FILE_BYTES = 1L << 30;

    /** Smaller frames would be slow to write, and compress badly. */
    private static final int MIN_FRAME_BYTES = 48 * 1024;

    /** Digests do not compress. This level does not try, which halves the time to write and to read, for 5% more bytes. */
    private static final int LEVEL = -1;

    /** One temporary file, and its number of entries. */
    public record Frames(Path file, long entries, int shard) {}

    private final TableName table;
    private final Scratch scratch;
    private final List<Frames> files = new ArrayList<>();
    private long bytes = FILE_BYTES;

    private final int shard;
    private @Nullable Frame waiting;

    StateEntryWriter(TableName table, Scratch scratch) {
        this(table, scratch, 0);
    }

    StateEntryWriter(TableName table, Scratch scratch, int shard) {
        this.table = table;
        this.scratch = scratch;
        this.shard = shard;
    }

    /** Entries that one thread collects, and then writes as one frame. */
    final class Frame {
        private ByteBuffer buffer = ByteBuffer.allocate(0);
        private int entries;

        void row(byte[] key, long digest) {
            add(key, false, digest);
        }

        private void add(byte[] key, boolean deleted, long digest) {
            if (key.length > Limits.KEY_BYTES) {
                throw new FerryException(
                        "A key of " + table + " is longer than " + Wording.bytes(Limits.KEY_BYTES),
                        "Name shorter columns in tables." + table + ".key.");
            }
            reserve(key.length + 16);
            int header = key.length * 2 + (deleted ? 1 : 0);
            for (; header >= 0x80; header >>>= 7) {
                buffer.put((byte) (header | 0x80));
            }
            buffer.put((byte) header).put(key).putLong(digest);
            entries++;
        }

        private void reserve(int length) {
            if (buffer.remaining() < length) {
                buffer = ByteBuffer.allocate(buffer.capacity() * 2 + length + 1024)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .put(buffer.flip());
            }
        }

        /** As {@link #write}, but a small frame waits for others to join it, or for {@link #flush}. */
        void writeOrWait() {
            if (entries == 0) {
                return;
            }
            synchronized (StateEntryWriter.this) {
                if (waiting != null) {
                    waiting.reserve(buffer.position());
                    waiting.buffer.put(buffer.flip());
                    buffer = waiting.buffer;
                    entries += waiting.entries;
                }
                waiting = buffer.position() < MIN_FRAME_BYTES ? this : null;
                if (waiting != null) {
                    return;
                }
            }
            write();
        }

        void write() {
            if (entries > 0) {
                try (ZstdCompressCtx zstd = new ZstdCompressCtx()) {
                    byte[] plain = Arrays.copyOf(buffer.array(), buffer.position());
                    append(zstd.setLevel(LEVEL).setChecksum(true).compress(plain), entries);
                }
            }
        }
    }

    synchronized void flush() {
        if (waiting != null) {
            waiting.write();
            waiting = null;
        }
    }

    /** Passes deleted keys through, and writes a tombstone for each. */
    LineReader withTombstones(LineReader keys) {
        LineReader writing = new LineReader() {
            private Frame frame = new Frame();
            private int frameBytes;

            @Override
            public byte @Nullable [] next() {
                byte[] key = keys.next();
                if (key != null) {
                    frame.add(key, true, 0);
                    frameBytes += key.length + 9;
                }
                if (key == null || frameBytes > Batch.BYTES) {
                    frame.write();
                    frame = new Frame();
                    frameBytes = 0;
                }
                return key;
            }
        };
        return LineReader.of(writing, keys::close);
    }

    /** None if nothing was written. */
    public synchronized List<Frames> files() {
        return List.copyOf(files);
    }

    private synchronized void append(byte[] frame, int entries) {
        if (bytes >= FILE_BYTES) {
            files.add(new Frames(scratch.newFile(), 0, shard));
            bytes = 0;
        }
        Frames last = files.get(files.size() - 1);
        Scratch.io(() -> Files.write(last.file(), frame, StandardOpenOption.CREATE, StandardOpenOption.APPEND));
        files.set(files.size() - 1, new Frames(last.file(), last.entries() + entries, shard));
        bytes += frame.length;
    }
}
