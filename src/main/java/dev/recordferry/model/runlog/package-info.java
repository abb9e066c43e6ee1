/**
 * What an exporter or importer remembers of its runs, for any host to read. It holds no row, key or secret. Start with
 * {@link dev.recordferry.model.runlog.RunLog}.
 */
@NullMarked
package dev.recordferry.model.runlog;

import org.jspecify.annotations.NullMarked;
