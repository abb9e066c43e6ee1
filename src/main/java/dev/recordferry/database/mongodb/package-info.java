/**
 * MongoDB as a source and as a target. A collection is a table of two columns, as {@link
 * dev.recordferry.database.bson.Documents} defines it. Start with MongoDbDatabase, which opens a MongoSnapshot or a
 * MongoChangeLog to read, and a MongoTarget to write. The other classes are named like their counterparts in the SQL
 * engines.
 */
@NullMarked
package dev.recordferry.database.mongodb;

import org.jspecify.annotations.NullMarked;
