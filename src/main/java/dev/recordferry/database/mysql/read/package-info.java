/**
 * Reads MySQL and MariaDB tables under one consistent snapshot, in full, by key or as samples. Start with
 * MySqlSnapshot.
 */
@NullMarked
package dev.recordferry.database.mysql.read;

import org.jspecify.annotations.NullMarked;
