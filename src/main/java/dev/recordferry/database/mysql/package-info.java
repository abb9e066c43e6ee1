/**
 * MySQL and MariaDB as a source and as a target. Start with {@link dev.recordferry.database.mysql.MySqlDatabase}, which
 * opens the parts in the subpackages.
 */
@NullMarked
package dev.recordferry.database.mysql;

import org.jspecify.annotations.NullMarked;
