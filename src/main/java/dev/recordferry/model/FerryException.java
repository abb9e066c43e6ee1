package dev.recordferry.model;

import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A failure that a user can act on. Its message says what happened, where, and what to do, and holds no secret. */
public class FerryException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public FerryException(String message) {
        super(message);
    }

    public FerryException(String message, @Nullable Throwable cause) {
        super(message, cause);
        // An embedded H2 turns this Error into an SQLException, and may hang in whatever it is asked next.
        if (cause != null && FatalError.in(cause) instanceof OutOfMemoryError exhausted) {
            FatalError.report(exhausted);
        }
    }

    /** What to tell a user of any failure, however Camel has wrapped it. */
    public static FerryException explain(Throwable failure) {
        List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
        if (chain.stream().anyMatch(OutOfMemoryError.class::isInstance)) {
            return new FerryException(
                    "Java ran out of its " + Wording.bytes(Runtime.getRuntime().maxMemory())
                            + " of heap, or of other memory. Give it more with -Xmx, and check any step or plugin that you added.",
                    failure);
        }
        return chain.stream()
                .filter(FerryException.class::isInstance)
                .map(FerryException.class::cast)
                .findFirst()
                .orElseGet(() -> {
                    Error error = FatalError.in(failure);
                    return error == null ? new Unforeseen(failure) : new FerryException(describe(error), failure);
                });
    }

    /** An Error's message may quote a row, as an assertion's does. Only the name of a missing class or member is shown. */
    private static String describe(Error error) {
        boolean namesCode = error instanceof NoClassDefFoundError || error instanceof IncompatibleClassChangeError;
        return "A step failed with " + error.getClass().getSimpleName()
                + (namesCode ? ": " + error.getMessage() : ", whose message is not shown")
                + (error instanceof LinkageError
                        ? ".\nCheck that plugins/ has every jar that your plugins need, built for this version."
                        : ".\nIf you edited a route or added a plugin, look there first.")
                + " --verbose shows where it happened.";
    }

    /** An error that RecordFerry has no words of its own for, such as that of a step or filter that a user added. */
    public static final class Unforeseen extends FerryException {
        private static final long serialVersionUID = 1L;

        private Unforeseen(Throwable failure) {
            super(
                    "A step failed with "
                            + ExceptionUtils.getRootCauseMessage(failure)
                                    .lines()
                                    .findFirst()
                                    .orElse("")
                            + "\nIf you edited a route or added a filter, look there first. --verbose shows where it happened.",
                    failure);
        }
    }
}
