/** Stores a follower's position and last error, in a file or the cluster's database. Start with PositionStore. */
@NullMarked
package dev.recordferry.follow.position;

import org.jspecify.annotations.NullMarked;
