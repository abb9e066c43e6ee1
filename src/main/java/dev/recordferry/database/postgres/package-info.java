/**
 * PostgreSQL as a source and as a target. Start with {@link dev.recordferry.database.postgres.PostgresDatabase}, which
 * opens the parts in the subpackages.
 */
@NullMarked
package dev.recordferry.database.postgres;

import org.jspecify.annotations.NullMarked;
