/** The values that every other package speaks in: tables, rows and batches. */
@NullMarked
package dev.recordferry.model;

import org.jspecify.annotations.NullMarked;
