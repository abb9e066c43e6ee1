package dev.recordferry.model;

import org.jspecify.annotations.Nullable;

/**
 * A column's type. Every value is transferred as text, in the format that its {@link Kind} defines.
 *
 * @param sql the type as its own engine declares it
 * @param kind for an array or a domain, the kind of its element or base type
 * @param size the maximum characters of a string, digits of a decimal, or bits of an integer or float; null if
 *     unlimited
 * @param scale fractional digits of a decimal, or of a time's seconds; null if unlimited
 * @param array whether a value is an array of that kind, written like <code>{1,NULL,"a b"}</code>
 */
public record DataType(
        String sql,
        Kind kind,
        @Nullable Integer size,
        @Nullable Integer scale,
        boolean array) {
    /** The families of types that mean the same on every engine. The text formats are PostgreSQL's. */
    public enum Kind {
        /** {@code t} or {@code f}. */
        BOOLEAN,
        INTEGER,
        /** Plain digits, never an exponent; or {@code NaN}, {@code Infinity}, {@code -Infinity}. */
        DECIMAL,
        FLOAT,
        TEXT,
        /** Text that is padded with spaces to its size. */
        PADDED_TEXT,
        /** {@code \x} and hexadecimal digits. */
        BINARY,
        /** {@code 2026-03-29}; {@code BC} may follow. */
        DATE,
        /** {@code 01:30:00.25}. */
        TIME,
        /** {@code 2026-03-29 01:30:00.25}. */
        TIMESTAMP,
        /** {@code 2026-03-29 01:30:00.25+00}. */
        TIMESTAMP_TZ,
        UUID,
        /** JSON that the engine stores verbatim. */
        JSON,
        /** JSON whose key order and spacing the engine normalizes. */
        JSONB,
        INET,
        ENUM,
        /** Anything else, in the engine's own text format. */
        OTHER
    }

    public static DataType of(String sql, Kind kind) {
        return new DataType(sql, kind, null, null, false);
    }

    /** Whether the type is of this kind, and not an array. */
    public boolean holds(Kind wanted) {
        return !array && kind == wanted;
    }
}
