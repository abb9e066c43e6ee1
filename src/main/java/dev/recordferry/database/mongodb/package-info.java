/** MongoDB as a source and as a target. A collection is a table as {@link dev.recordferry.database.bson.Documents} has it. */
@NullMarked
package dev.recordferry.database.mongodb;

import org.jspecify.annotations.NullMarked;
