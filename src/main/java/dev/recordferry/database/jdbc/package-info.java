/** TODO. */
@NullMarked
package dev.recordferry.database.jdbc;

import org.jspecify.annotations.NullMarked;
