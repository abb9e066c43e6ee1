/** TODO. */
@NullMarked
package dev.recordferry.database.h2.history;

import org.jspecify.annotations.NullMarked;
