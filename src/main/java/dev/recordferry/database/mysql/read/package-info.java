/** TODO. */
@NullMarked
package dev.recordferry.database.mysql.read;

import org.jspecify.annotations.NullMarked;
