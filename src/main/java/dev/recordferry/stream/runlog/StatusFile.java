package dev.recordferry.stream.runlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.model.FerryException;
import dev.recordferry.storage.Storage;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.codec.Json;
import java.io.IOException;
import java.util.Optional;

/** One JSON object below {@code status/}. It is rewritten without a lock, and no run depends on it. */
public record StatusFile<T>(Storage storage, String name, Class<T> type) {
    static final int FORMAT = 1;

    /** The file exists, but is damaged, of a later format, or not encrypted with one of our keys. */
    public static final class UnreadableException extends FerryException {
        private static final long serialVersionUID = 1L;

        private UnreadableException(String location, Throwable cause) {
            super(
                    "The exporter's status in " + location + " cannot be read",
                    "Check that all hosts have the same encryptionKey and version."
                            + " The next export that succeeds replaces the file.",
                    cause);
        }
    }

    public Optional<T> read() {
        try {
            Optional<byte[]> bytes = storage.read(path());
            if (bytes.isEmpty()) {
                return Optional.empty();
            }
            if (Json.formatOf(bytes.get()) != FORMAT) {
                throw new IOException("it is not in format " + FORMAT);
            }
            return Optional.of(Json.read(bytes.get(), type));
        } catch (IOException e) {
            throw new UnreadableException(storage.locate(path()), e);
        } catch (FerryException e) {
            throw Runs.isUnreadable(e) ? new UnreadableException(storage.locate(path()), e) : e;
        }
    }

    /** For a caller that will replace the file: an unreadable one counts as the blank value. */
    public Optional<T> readOr(T blank) {
        try {
            return read();
        } catch (UnreadableException e) {
            return Optional.of(blank);
        }
    }

    public void write(T value) {
        storage.put(path(), (Json.write(value) + "\n").getBytes(UTF_8));
    }

    public void delete() {
        storage.delete(path());
    }

    private String path() {
        return "status/" + name + ".json";
    }
}
