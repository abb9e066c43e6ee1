package dev.recordferry.masking;

import org.jspecify.annotations.Nullable;

/**
 * A rule, compiled for one type.
 *
 * @param basis all that its results depend on besides the rule's name, for the fingerprint
 */
record Masker(ValueMask mask, Distinct distinct, String basis) {
    /** Whether different values stay different. From weakest to strongest. */
    enum Distinct {
        NO,
        /** Almost certainly, so the export checks for collisions. */
        BY_HASH,
        ONE_TO_ONE;

        static Distinct byHashIf(boolean longEnough) {
            return longEnough ? BY_HASH : NO;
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
