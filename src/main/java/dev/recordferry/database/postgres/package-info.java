/** PostgreSQL as a source and as a target. */
@NullMarked
package dev.recordferry.database.postgres;

import org.jspecify.annotations.NullMarked;
