/**
 * What a backfill needs from an engine, and the SQL types that both sides share. Start with {@link BackfillDialect}.
 */
@NullMarked
package dev.recordferry.database.backfill;

import org.jspecify.annotations.NullMarked;
