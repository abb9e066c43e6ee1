package dev.recordferry.database;

import dev.recordferry.model.FerryException;
import org.jspecify.annotations.Nullable;

/** A snapshot ended early, because the tables changed under it or it gave way to a migration. Another may succeed. */
public final class SnapshotLostException extends FerryException {
    private static final long serialVersionUID = 1L;

    public SnapshotLostException(String what, @Nullable Throwable cause) {
        super(what, "", cause);
    }
}
