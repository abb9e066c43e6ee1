/**
 * The follower's access to MongoDB: the change stream, the initial export, positions in both, and the driver's
 * errors. Start with FollowedCollection.
 */
@NullMarked
package dev.recordferry.follow.source;

import org.jspecify.annotations.NullMarked;
