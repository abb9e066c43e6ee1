/** Row history on MySQL and MariaDB. Start with {@link MySqlHistory}; {@link HistoryTriggers} generates the SQL. */
@NullMarked
package dev.recordferry.database.mysql.history;

import org.jspecify.annotations.NullMarked;
