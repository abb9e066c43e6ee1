/** TODO. */
@NullMarked
package dev.recordferry.database.mysql.apply;

import org.jspecify.annotations.NullMarked;
