/**
 * Applies a run's rows to an H2 target. Start with {@link H2Writer}, whose {@code apply} lists the steps.
 *
 * <p>H2 checks foreign keys row by row and cannot defer them. So each table's final state is first computed in work
 * tables, its {@link TablePlan}: {@link StagingTable} adds the source's rows, and {@link CascadedDeletes} the effects of
 * foreign key actions. {@link ViolationFinder} checks the plans against the constraints, and only then does {@link
 * ChangeApplier} run the {@link ApplyStatements}, in an order that H2 accepts.
 *
 * <p>Cascaded deletes are counted from the plan, in {@link TablePlan#counts}.
 */
@NullMarked
package dev.recordferry.database.h2.apply;

import org.jspecify.annotations.NullMarked;
