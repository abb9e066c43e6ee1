/** TODO. */
@NullMarked
package dev.recordferry.database.watchdog;

import org.jspecify.annotations.NullMarked;
