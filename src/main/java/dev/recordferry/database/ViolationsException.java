package dev.recordferry.database;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Staged rows cannot be applied to the target as it is. */
public final class ViolationsException extends FerryException {
    private static final long serialVersionUID = 1L;

    private final transient List<Violation> violations;

    public ViolationsException(List<Violation> violations, @Nullable Throwable cause) {
        super(Problem.of("Rows violate the target's constraints").details(violations.toString()), cause);
        this.violations = violations;
    }

    public List<Violation> violations() {
        return violations;
    }
}
