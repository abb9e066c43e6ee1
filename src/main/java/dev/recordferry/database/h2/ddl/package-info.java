/** TODO. */
@NullMarked
package dev.recordferry.database.h2.ddl;

import org.jspecify.annotations.NullMarked;
