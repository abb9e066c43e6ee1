/** TODO. */
@NullMarked
package dev.recordferry.follow.position;

import org.jspecify.annotations.NullMarked;
