/**
 * Creates and alters the tables of a MySQL or MariaDB target. Start with {@link dev.recordferry.database.mysql.ddl.MySqlSchema}.
 */
@NullMarked
package dev.recordferry.database.mysql.ddl;

import org.jspecify.annotations.NullMarked;
