package dev.recordferry.database;

import dev.recordferry.model.FerryException;
import org.jspecify.annotations.Nullable;

/** A snapshot ended early, because its tables were altered or it yielded to a migration. A new one may succeed. */
public final class SnapshotLostException extends FerryException {
    private static final long serialVersionUID = 1L;

    public SnapshotLostException(String what, @Nullable Throwable cause) {
        super(what, "", cause);
    }
}
