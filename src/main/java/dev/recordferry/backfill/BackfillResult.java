package dev.recordferry.backfill;

/**
 * What a run did, or what a dry run rolled back.
 *
 * @param rows how many it processed
 * @param stillMatching how many of the rows that it has passed still match {@code select}
 * @param summary the same in words
 */
public record BackfillResult(long rows, long stillMatching, String summary) {}
