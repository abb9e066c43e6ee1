/**
 * Connections to MySQL and MariaDB: session settings, TLS, errors, named locks and privileges. Start with {@link
 * dev.recordferry.database.mysql.connection.Connections}.
 */
@NullMarked
package dev.recordferry.database.mysql.connection;

import org.jspecify.annotations.NullMarked;
