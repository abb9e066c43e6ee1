package dev.recordferry.model;

/**
 * A rule that a run's values went through.
 *
 * @param path where in the column's JSON, such as {@code /contacts/phone}; empty for the whole column
 * @param fingerprint changes with all that decides the column's masked values. The secret cannot be read from it.
 */
public record Mask(String column, String path, String rule, String fingerprint) {
    /** In place of a rule, for a collection's field that leaves unmasked because it was there before masks were. */
    public static final String NO_RULE = "no rule";
}
