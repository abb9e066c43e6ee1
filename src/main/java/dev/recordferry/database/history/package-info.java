/** TODO. */
@NullMarked
package dev.recordferry.database.history;

import org.jspecify.annotations.NullMarked;
