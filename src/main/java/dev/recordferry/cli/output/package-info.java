/** Configures logging, and formats the JSON log. Start with {@link dev.recordferry.cli.output.Logging}. */
@NullMarked
package dev.recordferry.cli.output;

import org.jspecify.annotations.NullMarked;
