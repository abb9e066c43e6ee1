/** TODO. */
@NullMarked
package dev.recordferry.database.mysql.ddl;

import org.jspecify.annotations.NullMarked;
