/** TODO. */
@NullMarked
package dev.recordferry.stream.codec;

import org.jspecify.annotations.NullMarked;
