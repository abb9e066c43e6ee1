/** MySQL and MariaDB, as a source and as a target. */
@NullMarked
package dev.recordferry.database.mysql;

import org.jspecify.annotations.NullMarked;
