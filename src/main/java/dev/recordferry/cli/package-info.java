/** The command line. Start with {@link dev.recordferry.cli.Main}; {@code Subcommands} lists the commands. */
@NullMarked
package dev.recordferry.cli;

import org.jspecify.annotations.NullMarked;
