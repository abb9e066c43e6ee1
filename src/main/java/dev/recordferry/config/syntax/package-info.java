/** TODO. */
@NullMarked
package dev.recordferry.config.syntax;

import org.jspecify.annotations.NullMarked;
