/**
 * Applies a run's rows to a MySQL or MariaDB target. Start with {@link MySqlWriter}, which loads them into a {@link
 * StagingTable} for each table, and then read {@link ChangeApplier}.
 *
 * <p>InnoDB checks foreign keys row by row and cannot defer them, so {@code foreign_key_checks} is off, and {@link
 * ApplyStatements} writes the tables one by one, deletes first. If the server rejects a table's rows, {@link
 * UniqueSwapResolver} lists the constraint violations, or reinserts the rows if unique values only moved between them.
 *
 * <p>With its checks off the server cascades nothing. {@link CascadedDeletes} performs and counts cascaded deletes and
 * the other foreign key actions, and finds orphans.
 */
@NullMarked
package dev.recordferry.database.mysql.apply;

import org.jspecify.annotations.NullMarked;
