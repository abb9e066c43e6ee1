/** TODO. */
@NullMarked
package dev.recordferry.database.mysql.connection;

import org.jspecify.annotations.NullMarked;
