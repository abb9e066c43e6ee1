/** TODO. */
@NullMarked
package dev.recordferry.backfill.sql;

import org.jspecify.annotations.NullMarked;
