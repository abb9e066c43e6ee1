package dev.recordferry.backfill;

/**
 * What a run did, or what a dry run rolled back.
 *
 * @param rows how many it handled
 * @param stillMatching how many rows that it has been through the selection still gives
 * @param summary the same in words
 */
public record BackfillResult(long rows, long stillMatching, String summary) {}
