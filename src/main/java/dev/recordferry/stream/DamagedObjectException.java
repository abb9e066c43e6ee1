package dev.recordferry.stream;

import dev.recordferry.model.FerryException;
import org.jspecify.annotations.Nullable;

/** An object in the bucket is missing or corrupt. */
public final class DamagedObjectException extends FerryException {
    private static final long serialVersionUID = 1L;

    /** For an object that the exporter needs too, so that only a new stream can replace it. */
    public DamagedObjectException(String what, @Nullable Throwable cause) {
        this(what, "--restart", cause);
    }

    DamagedObjectException(String what, String exportOption, @Nullable Throwable cause) {
        super(
                what,
                "Put it back from a copy, or start afresh with `export " + exportOption
                        + "` and then `import --resync`.",
                cause);
    }
}
