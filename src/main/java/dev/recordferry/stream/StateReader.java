package dev.recordferry.stream;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.recordferry.storage.Storage;
import dev.recordferry.storage.scratch.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** Reads segments of state. Each state file is fetched once. */
public final class StateReader {
    private final Storage storage;
    private final Scratch scratch;
    private final Map<String, Path> fetched = new ConcurrentHashMap<>();

    public StateReader(Storage storage, Scratch scratch) {
        this.storage = storage;
        this.scratch = scratch;
    }

    /** A new temporary file with all entries of a table, decompressed, oldest first. */
    public Path entries(TableState state) {
        Path file = scratch.newFile();
        try (OutputStream out = Files.newOutputStream(file)) {
            byte[] buffer = new byte[128 * 1024];
            for (TableState.Segment segment : state.segments()) {
                try (InputStream in = new ZstdInputStreamNoFinalizer(frames(segment), RecyclingBufferPool.INSTANCE)) {
                    IOUtils.copyLarge(in, out, buffer);
                } catch (ZstdIOException e) {
                    throw damaged(segment, "is damaged", e);
                }
            }
        } catch (IOException e) {
            throw Scratch.failure(e);
        }
        return file;
    }

    /** A segment's compressed bytes. */
    InputStream frames(TableState.Segment segment) throws IOException {
        Path copy = fetched.computeIfAbsent(segment.file(), name -> {
            Path path = scratch.newFile();
            if (!storage.fetch(name, path)) {
                throw damaged(segment, "is missing", null);
            }
            return path;
        });
        if (Files.size(copy) < segment.offset() + segment.length()) {
            throw damaged(segment, "is cut short", null);
        }
        InputStream in = Channels.newInputStream(FileChannel.open(copy).position(segment.offset()));
        return BoundedInputStream.builder()
                .setInputStream(in)
                .setMaxCount(segment.length())
                .get();
    }

    private DamagedObjectException damaged(TableState.Segment segment, String how, @Nullable Throwable cause) {
        return new DamagedObjectException("The state file " + storage.locate(segment.file()) + " " + how + ".", cause);
    }
}
