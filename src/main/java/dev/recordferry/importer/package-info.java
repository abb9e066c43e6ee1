/**
 * Applies pending runs to a target. Start with {@code Importer}, whose methods are the steps of {@code
 * routes/import.yaml}; {@code ImportRun} keeps the result of each step, and commits.
 */
@NullMarked
package dev.recordferry.importer;

import org.jspecify.annotations.NullMarked;
