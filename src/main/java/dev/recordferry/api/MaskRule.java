package dev.recordferry.api;

import dev.recordferry.model.DataType;

/**
 * A masking rule of your own, found by {@link java.util.ServiceLoader}. Several threads call one instance at once.
 */
public interface MaskRule {
    /**
     * One value to mask: of a column, an array or a JSON document. It is never NULL.
     *
     * @param type what the result must fit; for a key and its references, the narrowest of their types
     * @param hash 64 bits that depend on the value and on {@code maskSecret} alone
     */
    record Input(String value, DataType type, long hash) {
        /** Without the value. */
        @Override
        public String toString() {
            return "a value of type " + type.sql();
        }
    }

    /** What settings call it: letters, digits and {@code _}. */
    String name();

    /** The masked value, which must depend on nothing but the input. One that does not fit the type stops the export. */
    String mask(Input input);

    /** Change it whenever results change. The next export then sends the tables again, and removes older runs. */
    default String version() {
        return "1";
    }

    /** Whether it can mask values of this type. By default, texts. */
    default boolean suits(DataType type) {
        return type.kind() == DataType.Kind.TEXT || type.kind() == DataType.Kind.PADDED_TEXT;
    }

    /** Whether results of this type are one-to-one or hold all of the hash, which a unique column needs. */
    default boolean unique(DataType type) {
        return false;
    }
}
