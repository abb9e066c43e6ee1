/** Applies pending runs to a target. {@code routes/import.yaml} gives the order of the steps. */
@NullMarked
package dev.recordferry.importer;

import org.jspecify.annotations.NullMarked;
