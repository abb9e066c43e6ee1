package dev.recordferry.masking.value;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.Lines;
import org.jspecify.annotations.Nullable;

/** Masks one value that is not NULL. Deterministic and thread-safe. */
public interface ValueMask {
    /** Reads a field in the encoding of {@link Lines}, and writes one. */
    void write(byte[] line, int from, int to, RowBuffer out);

    default @Nullable String apply(String value) {
        byte[] field = Lines.field(value);
        RowBuffer out = new RowBuffer();
        write(field, 0, field.length, out);
        byte[] masked = out.take();
        return Lines.value(masked, 0, masked.length);
    }

    /** A mask that works on decoded strings, which is simpler and slower. */
    interface OfText extends ValueMask {
        @Override
        @Nullable
        String apply(String value);

        @Override
        default void write(byte[] line, int from, int to, RowBuffer out) {
            out.add(Lines.field(apply(requireNonNull(Lines.value(line, from, to)))));
        }
    }

    static ValueMask ofText(OfText mask) {
        return mask;
    }
}
