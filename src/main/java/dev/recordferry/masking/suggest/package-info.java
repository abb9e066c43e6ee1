/** Samples SQL tables, and suggests a valid rule for every undecided column. Start with {@link ColumnSuggestions}. */
@NullMarked
package dev.recordferry.masking.suggest;

import org.jspecify.annotations.NullMarked;
