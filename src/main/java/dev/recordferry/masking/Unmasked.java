package dev.recordferry.masking;

/**
 * Something of a table that leaves as it is.
 *
 * @param place a column, with its path and row group if it has them: {@code email@staff}, {@code profile/plan}
 * @param kept whether the settings let it leave; else it needs no line
 */
public record Unmasked(String place, boolean kept) {}
