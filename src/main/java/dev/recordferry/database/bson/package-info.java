/** TODO. */
@NullMarked
package dev.recordferry.database.bson;

import org.jspecify.annotations.NullMarked;
