package dev.recordferry.masking;

import org.jspecify.annotations.Nullable;

/**
 * A rule, made ready for one type.
 *
 * @param basis what its results depend on, besides the rule and the type
 */
record Masker(ValueMask mask, Distinct distinct, String basis) {
    /** Whether different values stay different. From weakest to strongest. */
    enum Distinct {
        NO,
        /** All but certainly, so the export watches for collisions. */
        BY_HASH,
        ONE_TO_ONE;

        static Distinct byHashIf(boolean room) {
            return room ? BY_HASH : NO;
        }
    }

    Masker(ValueMask mask, Distinct distinct) {
        this(mask, distinct, "");
    }

    static Masker constant(@Nullable String value) {
        return new Masker(ValueMask.ofText(original -> value), Distinct.NO);
    }

    Masker with(ValueMask other) {
        return new Masker(other, distinct, basis);
    }
}
