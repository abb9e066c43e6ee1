/**
 * The syntax of settings: lines, keys, placeholders and kinds of values. Start with {@link
 * dev.recordferry.config.syntax.Section}.
 */
@NullMarked
package dev.recordferry.config.syntax;

import org.jspecify.annotations.NullMarked;
