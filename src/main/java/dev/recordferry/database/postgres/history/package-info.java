/** Row history on PostgreSQL. Start with {@link PostgresHistory}; {@link HistoryTriggers} generates the SQL. */
@NullMarked
package dev.recordferry.database.postgres.history;

import org.jspecify.annotations.NullMarked;
