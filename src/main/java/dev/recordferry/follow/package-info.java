/**
 * Streams a MongoDB collection's change events to a listener, and saves the position that it has reached. Start with
 * Follower: its EventReader fills an EventQueue, and its EventDispatcher calls the listener. In a cluster,
 * SharedFollower runs it on the node that holds the lease.
 */
@NullMarked
package dev.recordferry.follow;

import org.jspecify.annotations.NullMarked;
