/** TODO. */
@NullMarked
package dev.recordferry.database.h2.read;

import org.jspecify.annotations.NullMarked;
