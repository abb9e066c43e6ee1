package dev.recordferry.masking;

/**
 * A column, or part of one, that is exported unmasked.
 *
 * @param place a column, with its path and row group if it has them: {@code email@staff}, {@code profile/plan}
 * @param kept true if a line keeps it, and false if it needs no line
 */
public record UnmaskedColumn(String place, boolean kept) {}
