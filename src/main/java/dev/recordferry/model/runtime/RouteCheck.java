package dev.recordferry.model.runtime;

import dev.recordferry.model.FerryException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The errors for an edited route that skips or repeats a step, or that loses or duplicates rows. */
public enum RouteCheck {
    EXPORT("The run", "Nothing was published. "),
    IMPORT("The import", "");

    private final String subject;
    private final String effect;

    RouteCheck(String subject, String effect) {
        this.subject = subject;
        this.effect = effect;
    }

    public FerryException mismatch(String what) {
        return new FerryException(
                subject + " does not add up: " + what,
                effect + "Check your edits in routes/: a step must pass each batch on once,"
                        + " and leave a row out by calling its drop().");
    }

    public <T> Step<T> step(String method) {
        return new Step<>(method);
    }

    /** Keeps the result of a step that runs once, for the steps after it. */
    public final class Step<T> {
        private final String method;
        private volatile @Nullable T result;

        private Step(String method) {
            this.method = method;
        }

        public T run(Supplier<T> work) {
            if (result != null) {
                throw new FerryException("The step " + method + " ran twice", "Check your edits in routes/.");
            }
            T made = work.get();
            result = made;
            return made;
        }

        /** Throws if the step has not completed. */
        public T result() {
            return ifCompleted().orElseThrow(() -> mismatch("the step " + method + " did not run"));
        }

        public Optional<T> ifCompleted() {
            return Optional.ofNullable(result);
        }
    }
}
