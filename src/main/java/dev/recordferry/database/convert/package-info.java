/** TODO. */
@NullMarked
package dev.recordferry.database.convert;

import org.jspecify.annotations.NullMarked;
