/** TODO. */
@NullMarked
package dev.recordferry.follow.source;

import org.jspecify.annotations.NullMarked;
