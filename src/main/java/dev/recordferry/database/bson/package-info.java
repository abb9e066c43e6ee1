/**
 * MongoDB code that the engine, masking and the follower share: documents as JSON, connection strings, and watched
 * clients. Start with {@link dev.recordferry.database.bson.Documents}.
 */
@NullMarked
package dev.recordferry.database.bson;

import org.jspecify.annotations.NullMarked;
