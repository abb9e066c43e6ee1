/** TODO. */
@NullMarked
package dev.recordferry.database.h2.connection;

import org.jspecify.annotations.NullMarked;
