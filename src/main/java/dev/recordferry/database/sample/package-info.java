/**
 * Samples tables for the masking checks, and has the server validate candidate values. Start with SqlSampler, which
 * each SQL engine extends.
 */
@NullMarked
package dev.recordferry.database.sample;

import org.jspecify.annotations.NullMarked;
