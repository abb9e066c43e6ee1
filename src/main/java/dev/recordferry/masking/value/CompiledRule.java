package dev.recordferry.masking.value;

import org.jspecify.annotations.Nullable;

/** A rule, compiled for one type. The basis is all that its results depend on besides its name, for fingerprints. */
public record CompiledRule(ValueMask mask, Distinct distinct, String basis) {
    /** Whether different values stay different. From weakest to strongest. */
    public enum Distinct {
        NO,
        /** Almost certainly, so the export checks for collisions. */
        BY_HASH,
        /** By 64 bits or more of the whole value's hash, so that a collision is too rare to read unchanged rows for. */
        BY_LONG_HASH,
        ONE_TO_ONE;

        public static Distinct byHashIf(boolean longEnough) {
            return longEnough ? BY_HASH : NO;
        }

        public static Distinct byLongHashIf(boolean longEnough) {
            return longEnough ? BY_LONG_HASH : NO;
        }

        public boolean byHash() {
            return this == BY_HASH || this == BY_LONG_HASH;
        }
    }

    public CompiledRule(ValueMask mask, Distinct distinct) {
        this(mask, distinct, "");
    }

    public static CompiledRule ofText(Distinct distinct, ValueMask.OfText mask) {
        return new CompiledRule(mask, distinct);
    }

    public static CompiledRule constant(@Nullable String value) {
        return ofText(Distinct.NO, original -> value);
    }

    public @Nullable String apply(String value) {
        return mask.apply(value);
    }

    public CompiledRule withBasis(String other) {
        return new CompiledRule(mask, distinct, other);
    }

    public CompiledRule with(ValueMask other) {
        return new CompiledRule(other, distinct, basis);
    }
}
