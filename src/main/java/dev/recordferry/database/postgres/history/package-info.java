/** TODO. */
@NullMarked
package dev.recordferry.database.postgres.history;

import org.jspecify.annotations.NullMarked;
