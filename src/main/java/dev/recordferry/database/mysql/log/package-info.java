/** TODO. */
@NullMarked
package dev.recordferry.database.mysql.log;

import org.jspecify.annotations.NullMarked;
