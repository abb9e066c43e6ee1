/**
 * JDBC code that the SQL engines share: running statements, converting failures, and watching connections and locks.
 * Start with {@link dev.recordferry.database.jdbc.Sql}.
 */
@NullMarked
package dev.recordferry.database.jdbc;

import org.jspecify.annotations.NullMarked;
