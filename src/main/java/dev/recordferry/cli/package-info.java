/** The command line. */
@NullMarked
package dev.recordferry.cli;

import org.jspecify.annotations.NullMarked;
