/** Reads a backfill's rows with keyset pagination. Start with {@link SelectQuery}, which builds the queries. */
@NullMarked
package dev.recordferry.backfill.cursor;

import org.jspecify.annotations.NullMarked;
