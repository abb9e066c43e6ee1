/** Backfills on MySQL and MariaDB. Start with {@link MySqlBackfill}. */
@NullMarked
package dev.recordferry.database.mysql.backfill;

import org.jspecify.annotations.NullMarked;
