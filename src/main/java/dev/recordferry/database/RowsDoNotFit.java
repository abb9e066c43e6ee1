package dev.recordferry.database;

import dev.recordferry.model.FerryException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Staged rows cannot be applied to the target as it is. */
public final class RowsDoNotFit extends FerryException {
    private static final long serialVersionUID = 1L;

    private final transient List<Blocker> blockers;

    public RowsDoNotFit(List<Blocker> blockers, @Nullable Throwable cause) {
        super("Rows do not fit: " + blockers, cause);
        this.blockers = blockers;
    }

    public List<Blocker> blockers() {
        return blockers;
    }
}
