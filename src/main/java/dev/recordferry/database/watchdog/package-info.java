/**
 * Detects and aborts connections that stay open but no longer carry data. Start with {@link
 * dev.recordferry.database.watchdog.Watchdog}.
 */
@NullMarked
package dev.recordferry.database.watchdog;

import org.jspecify.annotations.NullMarked;
