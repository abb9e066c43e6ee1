/**
 * Applies a run's rows to a PostgreSQL target. Start with {@link PostgresWriter}, which copies them into a {@link
 * StagingTable} for each table, and then read {@link ChangeApplier}.
 *
 * <p>{@link ApplyStatements} writes all tables that foreign keys connect in one statement, so the server checks those
 * keys at its end and the order of rows does not matter. Only if that fails does {@link UniqueSwapResolver} free unique
 * values that move between rows, and {@link ViolationFinder} list all constraint violations.
 *
 * <p>Where the user may skip the server's triggers, a {@link BulkKeyCheck} checks the foreign keys of many inserts or
 * deletes at once.
 *
 * <p>A {@link BulkLoad} fills nearly empty tables without their indexes and foreign keys, mostly by a {@link DirectCopy}.
 *
 * <p>The server itself performs cascaded deletes. {@link ApplyStatements} counts them, from the transaction's table
 * statistics; {@link ForeignKeySuspension} performs and counts those of a foreign key that it had to drop. {@link
 * CascadedDeletes} only predicts them, after a failure.
 */
@NullMarked
package dev.recordferry.database.postgres.apply;

import org.jspecify.annotations.NullMarked;
