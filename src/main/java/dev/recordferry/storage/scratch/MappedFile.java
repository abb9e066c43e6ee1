package dev.recordferry.storage.scratch;

import dev.recordferry.model.runtime.Limits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** A memory-mapped temporary file of any size. A small one stays in the heap, as long as the run has few of them. */
public final class MappedFile implements AutoCloseable {
    private static final int CHUNK_BITS = 30;
    private static final long CHUNK = 1L << CHUNK_BITS;

    /** Chunks overlap by this much, so that a key never spans two. */
    private static final int OVERLAP = Limits.KEY_BYTES + 64;

    private final Scratch scratch;
    private final ByteBuffer[] chunks;
    private final long size;
    private final @Nullable Path file;

    private MappedFile(Scratch scratch, ByteBuffer[] chunks, long size, @Nullable Path file) {
        this.scratch = scratch;
        this.chunks = chunks;
        this.size = size;
        this.file = file;
    }

    /** The zeros are really written, so that a full disk is an exception here and not a bus error later. */
    public static MappedFile zeros(Scratch scratch, long size) {
        if (scratch.takeHeap(size)) {
            ByteBuffer[] chunks = {ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN)};
            return new MappedFile(scratch, chunks, size, null);
        }
        Path file = scratch.newFile();
        try (OutputStream out = Files.newOutputStream(file)) {
            byte[] zeros = new byte[256 * 1024];
            for (long left = size; left > 0; left -= zeros.length) {
                out.write(zeros, 0, (int) Math.min(left, zeros.length));
            }
        } catch (IOException e) {
            throw Scratch.failure(e);
        }
        return of(scratch, file);
    }

    /** Maps an existing file, which closing deletes. */
    public static MappedFile of(Scratch scratch, Path file) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            long size = channel.size();
            boolean inHeap = scratch.takeHeap(size);
            ByteBuffer[] chunks = new ByteBuffer[(int) (size >>> CHUNK_BITS) + 1];
            for (int i = 0; i < chunks.length; i++) {
                long length = Math.min(size - i * CHUNK, CHUNK + OVERLAP);
                chunks[i] = inHeap
                        ? ByteBuffer.wrap(Files.readAllBytes(file))
                        : channel.map(FileChannel.MapMode.READ_WRITE, i * CHUNK, length);
                chunks[i].order(ByteOrder.LITTLE_ENDIAN);
            }
            return scratch.closeAtEnd(new MappedFile(scratch, chunks, size, file));
        } catch (IOException e) {
            throw Scratch.failure(e);
        }
    }

    public long size() {
        return size;
    }

    public byte get(long at) {
        return chunk(at).get(offset(at));
    }

    public void get(long at, byte[] into, int length) {
        get(at, into, 0, length);
    }

    public void get(long at, byte[] into, int from, int length) {
        chunk(at).get(offset(at), into, from, length);
    }

    public void put(long at, byte value) {
        chunk(at).put(offset(at), value);
    }

    public long getLong(long at) {
        return chunk(at).getLong(offset(at));
    }

    public void putLong(long at, long value) {
        chunk(at).putLong(offset(at), value);
    }

    /** Java unmaps only during garbage collection, so the file is truncated to free its space now. */
    @Override
    public void close() {
        if (chunks[0].capacity() > 0 && !chunks[0].isDirect()) {
            chunks[0] = ByteBuffer.allocate(0);
            scratch.returnHeap(size);
        }
        if (file != null) {
            scratch.released(this);
            try (var channel = FileChannel.open(file, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
                channel.truncate(0);
            } catch (IOException stillMapped) {
                // Windows refuses. The file is then deleted with its folder.
            }
        }
    }

    private ByteBuffer chunk(long at) {
        return chunks[(int) (at >>> CHUNK_BITS)];
    }

    private static int offset(long at) {
        return (int) (at & (CHUNK - 1));
    }
}
