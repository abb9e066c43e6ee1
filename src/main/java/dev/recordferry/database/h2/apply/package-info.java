/** TODO. */
@NullMarked
package dev.recordferry.database.h2.apply;

import org.jspecify.annotations.NullMarked;
