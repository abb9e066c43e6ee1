/** TODO. */
@NullMarked
package dev.recordferry.database.mysql.history;

import org.jspecify.annotations.NullMarked;
