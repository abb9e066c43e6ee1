package dev.recordferry.database.h2.ddl;

import dev.recordferry.database.Violation;
import dev.recordferry.database.h2.connection.Connections;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.h2.api.ErrorCode;

/**
 * A change of definition that rows can stand in the way of.
 *
 * @param rank those of a lower rank go first
 * @param statement its DDL, worded when its turn comes
 * @param breach finds the rows that stand in its way, without DDL
 */
record RestrictiveChange(
        TableName table, String what, int rank, Supplier<String> statement, Supplier<Optional<Violation>> breach) {
    /** A NULL is in the way, or another tightening that is itself waiting. */
    private static final Set<Integer> PREMATURE = Set.of(
            ErrorCode.COLUMN_CONTAINS_NULL_VALUES_1,
            ErrorCode.COLUMN_MUST_NOT_BE_NULLABLE_1,
            ErrorCode.CONSTRAINT_NOT_FOUND_1);

    /** The target lacks something that it names, or has it in another form. */
    private static final Set<Integer> IMPOSSIBLE = Set.of(
            ErrorCode.FUNCTION_NOT_FOUND_1,
            ErrorCode.FUNCTION_ALIAS_NOT_FOUND_1,
            ErrorCode.SCHEMA_NOT_FOUND_1,
            ErrorCode.SECOND_PRIMARY_KEY,
            ErrorCode.TYPES_ARE_NOT_COMPARABLE_2);

    /** Returns false if it must wait for other rows. What can never be made is told to the report and counts as done. */
    boolean attempt(Sql sql, Report report) {
        try {
            sql.run(statement.get());
            return true;
        } catch (Sql.Failed e) {
            int code = e.reason().getErrorCode();
            if (Connections.aboutRows(e.reason()) || PREMATURE.contains(code)) {
                return false;
            }
            if (!e.state().startsWith("42") && !IMPOSSIBLE.contains(code)) {
                throw e;
            }
            report.line("Cannot create " + what + " of " + table + ": " + Connections.reason(e.reason()));
            return true;
        }
    }
}
