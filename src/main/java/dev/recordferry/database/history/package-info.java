/** What row history needs from an engine, and what it stores. Start with {@link HistoryEngine}. */
@NullMarked
package dev.recordferry.database.history;

import org.jspecify.annotations.NullMarked;
