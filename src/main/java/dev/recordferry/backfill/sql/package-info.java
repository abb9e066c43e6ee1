/** A backfill's JDBC connections, and how a run is stopped. Start with {@link BackfillConnections}. */
@NullMarked
package dev.recordferry.backfill.sql;

import org.jspecify.annotations.NullMarked;
