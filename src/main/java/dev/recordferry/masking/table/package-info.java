/** Applies one table's masks to its rows and its definition, and detects collisions. Start with {@code TableMask}. */
@NullMarked
package dev.recordferry.masking.table;

import org.jspecify.annotations.NullMarked;
