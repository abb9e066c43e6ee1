/**
 * The values that all other packages share: table definitions, rows and errors. Start with {@link
 * dev.recordferry.model.Table} and {@link dev.recordferry.model.Row}.
 */
@NullMarked
package dev.recordferry.model;

import org.jspecify.annotations.NullMarked;
