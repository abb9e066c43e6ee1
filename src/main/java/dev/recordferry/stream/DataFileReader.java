package dev.recordferry.stream;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.storage.Storage;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.codec.Checksums;
import dev.recordferry.stream.codec.RecordDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The rows of a data file, which was fetched and checked whole before the first of them is given out. */
public final class DataFileReader implements LineReader {
    private final Scratch scratch;
    private final DataFile file;
    private final String place;
    private final Path copy;
    private final InputStream in;
    private final RecordDecoder decoder;
    private boolean ended;

    private DataFileReader(Scratch scratch, DataFile file, String place, Path copy, Layout layout) throws IOException {
        this.scratch = scratch;
        this.file = file;
        this.place = place;
        this.copy = copy;
        this.in = new ZstdInputStreamNoFinalizer(Files.newInputStream(copy), RecyclingBufferPool.INSTANCE);
        this.decoder = new RecordDecoder(in, layout, scratch::newFile);
    }

    /** Throws {@link DamagedObjectException} if the file is missing, or its size or checksum is not the manifest's. */
    public static DataFileReader open(Storage storage, DataFile file, Layout layout, Scratch scratch) {
        String place = storage.locate(file.name());
        Path copy = scratch.newFile();
        if (!storage.fetch(file.name(), copy)) {
            throw new DamagedObjectException(
                    "The data file " + place + " is missing. If its run has just expired, import again.",
                    "--full",
                    null);
        }
        return Scratch.io(() -> {
            if (Files.size(copy) != file.size()) {
                throw damaged(place, "it has " + Files.size(copy) + " bytes, not " + file.size(), null);
            }
            if (!Checksums.of(copy).equals(file.sha256())) {
                throw damaged(place, "its checksum does not match", null);
            }
            return scratch.keep(new DataFileReader(scratch, file, place, copy, layout));
        });
    }

    @Override
    public byte @Nullable [] next() {
        try {
            byte[] line = ended ? null : decoder.next();
            ended = line == null;
            if (ended && decoder.records() != file.records()) {
                throw damaged(place, "it has " + decoder.records() + " records, not " + file.records(), null);
            }
            return line;
        } catch (IOException e) {
            throw damaged(place, String.valueOf(e.getMessage()), e);
        }
    }

    @Override
    public void close() {
        scratch.released(this);
        IOUtils.closeQuietly(in);
        FileUtils.deleteQuietly(copy.toFile());
    }

    private static DamagedObjectException damaged(String place, String why, @Nullable Throwable cause) {
        return new DamagedObjectException("The data file " + place + " is damaged: " + why + ".", "--full", cause);
    }
}
