package dev.recordferry.database.write;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.TableMapping.Fill;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.StatementFailure;
import dev.recordferry.model.Column;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import java.util.List;

/** Tries and runs the expressions of {@code fill}, so that a failure names its setting. */
public final class Fills {
    private Fills() {}

    /** Has the server compile each expression, without evaluating it. */
    public static void check(Sql sql, TableMapping mapping) {
        for (Fill fill : mapping.fills()) {
            // No aggregate or window function is allowed in a WHERE clause.
            run(sql, fill, "SELECT 1 FROM " + noRows(mapping) + " WHERE " + fill.sql() + " IS NULL");
        }
    }

    /** For a FROM clause: the columns that an expression may use, under their table's name. */
    public static String noRows(TableMapping mapping) {
        TableName table = mapping.target().name();
        List<String> imported =
                mapping.columns().values().stream().map(Column::name).toList();
        return "(SELECT %s FROM %s WHERE 1 = 0) %s"
                .formatted(
                        imported.isEmpty() ? "1 AS recordferry_row" : Sql.quote(imported),
                        table.schema().isEmpty() ? Sql.quote(table.name()) : Sql.quote(table),
                        Sql.quote(table.name()));
    }

    /** Runs a statement that holds the expression. A lost connection, a deadlock or a timeout is not its fault. */
    public static void run(Sql sql, Fill fill, String statement) {
        try {
            sql.run(statement);
        } catch (Sql.Failed failed) {
            if (failed.state().matches("(08|40|53|55|57|70|HYT).*")) {
                throw failed;
            }
            throw new FerryException(
                    Problem.of("The target cannot compute " + fill.setting())
                            .details(String.valueOf(failed.reason().getMessage())
                                    .lines()
                                    .findFirst()
                                    .orElse(""))
                            .remedy(StatementFailure.of(failed.reason()).reason(failed.reason()))
                            .remedy("Write one SQL expression of the column's type. It may use the columns that are"
                                    + " imported, by the target's names for them."),
                    failed);
        }
    }
}
