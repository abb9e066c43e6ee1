/** Streams a MongoDB collection's events to a listener, and keeps the position that it has reached. */
@NullMarked
package dev.recordferry.follow;

import org.jspecify.annotations.NullMarked;
