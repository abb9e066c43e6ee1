package dev.recordferry.model;

import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A failure that a user can act on. Its {@link Problem} says what happened, where, and what to do. */
public class FerryException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final String SEE_STACK = "--verbose shows where it happened.";

    private Problem problem;

    public FerryException(Problem problem, @Nullable Throwable cause) {
        super(cause);
        this.problem = problem;
        // An embedded H2 wraps this Error in an SQLException, and may then hang in its next call.
        if (cause != null && FatalError.in(cause) instanceof OutOfMemoryError exhausted) {
            FatalError.report(exhausted);
        }
    }

    public FerryException(Problem problem) {
        this(problem, null);
    }

    /** For a failure whose message quotes no data. */
    public FerryException(String what, String remedy, @Nullable Throwable cause) {
        this(Problem.of(what).remedy(remedy), cause);
    }

    public FerryException(String what, String remedy) {
        this(what, remedy, null);
    }

    /** For users' code. The message may quote data, so the status page and notifications leave it out. */
    public FerryException(String message, @Nullable Throwable cause) {
        this(Problem.unclassified(message), cause);
    }

    public FerryException(String message) {
        this(Problem.unclassified(message));
    }

    public Problem problem() {
        return problem;
    }

    @Override
    public String getMessage() {
        return problem.message();
    }

    /**
     * Runs some work, and names the object that it concerns in a failure that has no {@code where} yet. The exception
     * keeps its class.
     *
     * @param where such as {@code for the table users}
     */
    public static <T> T concerning(String where, Supplier<T> work) {
        try {
            return work.get();
        } catch (FerryException e) {
            if (e.problem.where().isEmpty() && !e.problem.details().isEmpty()) {
                e.problem = e.problem.where(where);
            }
            throw e;
        }
    }

    /** Converts any failure, however Camel has wrapped it, into one that can be shown to a user. */
    public static FerryException explain(Throwable failure) {
        if (ExceptionUtils.indexOfType(failure, OutOfMemoryError.class) >= 0) {
            return new FerryException(
                    "Java ran out of its " + Wording.bytes(Runtime.getRuntime().maxMemory())
                            + " of heap, or of other memory",
                    "Give it more with -Xmx (in JAVA_OPTS for the launcher), and check any step or plugin that you added.",
                    failure);
        }
        FerryException known = ExceptionUtils.throwableOfType(failure, FerryException.class);
        if (known != null) {
            return known;
        }
        Error error = FatalError.in(failure);
        return error == null ? new Unexpected(failure) : new FerryException(describe(error), failure);
    }

    /** An Error's message may quote a row, as an assertion's does. Only the name of a missing class or member is shown. */
    private static Problem describe(Error error) {
        String what = "A step failed with " + error.getClass().getSimpleName();
        Problem problem = error instanceof NoClassDefFoundError || error instanceof IncompatibleClassChangeError
                ? Problem.of(what).details(String.valueOf(error.getMessage()))
                : Problem.of(what + ", whose message is not shown");
        String remedy = error instanceof LinkageError
                ? "\nCheck that plugins/ has every jar that your plugins need, built for this version."
                : "\nIf you edited a route or added a plugin, look there first.";
        return problem.remedy(remedy).remedy(SEE_STACK);
    }

    /** An exception from outside RecordFerry, such as that of a step or filter that a user added. */
    public static final class Unexpected extends FerryException {
        private static final long serialVersionUID = 1L;

        private Unexpected(Throwable failure) {
            super(describe(ExceptionUtils.getRootCause(failure)), failure);
        }

        private static Problem describe(Throwable root) {
            String message = StringUtils.defaultString(root.getMessage());
            return Problem.of("A step failed with " + root.getClass().getSimpleName())
                    .details(message.lines().findFirst().orElse(""))
                    .remedy("\nIf you edited a route or added a filter, look there first. " + SEE_STACK);
        }
    }
}
