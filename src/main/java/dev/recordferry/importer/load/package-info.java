/**
 * Moves rows from data files into the target. Start with {@code PreparedImport}; {@code RowReader} makes the batches,
 * {@code RowLoader} stages and applies them, and {@code CommitProtocol} says what commits when.
 */
@NullMarked
package dev.recordferry.importer.load;

import org.jspecify.annotations.NullMarked;
