/** Backfills on PostgreSQL. Start with {@link PostgresBackfill}. */
@NullMarked
package dev.recordferry.database.postgres.backfill;

import org.jspecify.annotations.NullMarked;
