/** TODO. */
@NullMarked
package dev.recordferry.database.mysql.catalog;

import org.jspecify.annotations.NullMarked;
