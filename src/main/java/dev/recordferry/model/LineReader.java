package dev.recordferry.model;

import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rows, one after another, in the form of {@link Lines}. */
public interface LineReader extends AutoCloseable {
    /** The next row; null at the end and ever after. A reader that cannot go on throws: it never just ends. */
    byte @Nullable [] next();

    @Override
    default void close() {}

    /** Reads to the end, and closes. */
    default void forEach(Consumer<byte[]> each) {
        try (LineReader lines = this) {
            for (byte[] line = lines.next(); line != null; line = lines.next()) {
                each.accept(line);
            }
        }
    }

    default LineReader filter(Predicate<byte[]> wanted) {
        return of(
                () -> {
                    byte[] line = next();
                    while (line != null && !wanted.test(line)) {
                        line = next();
                    }
                    return line;
                },
                this::close);
    }

    default LineReader map(UnaryOperator<byte[]> change) {
        return of(
                () -> {
                    byte[] line = next();
                    return line == null ? null : change.apply(line);
                },
                this::close);
    }

    /** The same lines; closing also does this. */
    default LineReader thenRun(Runnable afterClosing) {
        return of(this, () -> {
            close();
            afterClosing.run();
        });
    }

    /** These lines, closed in this way. */
    static LineReader of(LineReader lines, Runnable close) {
        return new LineReader() {
            @Override
            public byte @Nullable [] next() {
                return lines.next();
            }

            @Override
            public void close() {
                close.run();
            }
        };
    }

    /** The lines of each in turn. One is opened when the one before has ended. */
    static LineReader concat(List<Supplier<LineReader>> parts) {
        Iterator<Supplier<LineReader>> left = parts.iterator();
        return new LineReader() {
            private LineReader lines = () -> null;

            @Override
            public byte @Nullable [] next() {
                byte[] line = lines.next();
                while (line == null && left.hasNext()) {
                    lines.close();
                    lines = left.next().get();
                    line = lines.next();
                }
                return line;
            }

            @Override
            public void close() {
                lines.close();
            }
        };
    }
}
