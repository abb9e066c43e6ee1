/** TODO. */
@NullMarked
package dev.recordferry.cli.output;

import org.jspecify.annotations.NullMarked;
