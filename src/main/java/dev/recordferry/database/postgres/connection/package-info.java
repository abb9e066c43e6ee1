/** TODO. */
@NullMarked
package dev.recordferry.database.postgres.connection;

import org.jspecify.annotations.NullMarked;
