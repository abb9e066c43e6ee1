package dev.recordferry.stream;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Operation;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.codec.Checksums;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A data file that is being written, in the temporary folder. */
public final class DataFileWriter implements AutoCloseable {
    /** On rows of JSON the next two levels are slower, and no smaller. */
    private static final int LEVEL = 1;

    /**
     * Short records repeat what is near them. So a window and a match table that fit into the processor's cache save a
     * quarter of the time, and their files are about as small.
     */
    private static final int SHORT_RECORD_BYTES = 400;

    private static final int SHORT_WINDOW_LOG = 17;
    private static final int SHORT_HASH_LOG = 10;

    private static final Set<DataFileWriter> OPEN = ConcurrentHashMap.newKeySet();

    private final Scratch scratch;
    private final Path path;
    private final MessageDigest checksum = Checksums.start();
    private final ZstdOutputStreamNoFinalizer out;
    private boolean begun;
    private long records;

    public DataFileWriter(Scratch scratch) {
        this.scratch = scratch;
        this.path = scratch.newFile();
        this.out = Scratch.io(() -> new ZstdOutputStreamNoFinalizer(
                new DigestOutputStream(Files.newOutputStream(path), checksum), RecyclingBufferPool.INSTANCE, LEVEL));
        scratch.closeAtEnd(this);
        OPEN.add(this);
    }

    /** Appends encoded JSON, which completes this many records. */
    public void append(byte[] json, int from, int to, int count) {
        try {
            if (!begun) {
                begun = true;
                tune(to - from, count);
            }
            out.write(json, from, to - from);
        } catch (IOException e) {
            throw Scratch.failure(e);
        }
        records += count;
    }

    /** Goes by the first records. A source with one connection has one busy thread, so another then compresses. */
    private void tune(int bytes, int count) throws IOException {
        if (bytes < (long) count * SHORT_RECORD_BYTES) {
            out.setWindowLog(SHORT_WINDOW_LOG).setHashLog(SHORT_HASH_LOG);
        }
        if (bytes > Batch.BYTES / 2 && OPEN.size() == 1) {
            out.setWorkers(1);
        }
    }

    public Path path() {
        return path;
    }

    /** Closes the file, and returns its entry for the manifest. */
    public DataFile finish(String name, Operation operation) {
        return Scratch.io(() -> {
            close();
            return new DataFile(name, operation, Files.size(path), records, Checksums.finish(checksum));
        });
    }

    @Override
    public void close() throws IOException {
        OPEN.remove(this);
        scratch.released(this);
        out.close();
    }
}
