package dev.recordferry.database;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Staged rows cannot be applied to the target as it is. */
public final class ViolationsException extends FerryException {
    private static final long serialVersionUID = 1L;

    private final transient List<Violation> violations;

    public ViolationsException(List<Violation> blockers, @Nullable Throwable cause) {
        super(Problem.of("Rows violate the target's constraints").details(blockers.toString()), cause);
        this.violations = blockers;
    }

    public List<Violation> violations() {
        return violations;
    }
}
