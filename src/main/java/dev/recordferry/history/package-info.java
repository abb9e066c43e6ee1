/**
 * Row history: who changed a row, when, and what it was before. Start with {@link HistoryCommands}, or with
 * {@link History} for the Java API. {@link PastRow} reconstructs a row, and the engines' triggers write the entries.
 */
@NullMarked
package dev.recordferry.history;

import org.jspecify.annotations.NullMarked;
