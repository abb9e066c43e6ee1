package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.PostgresViolations;
import dev.recordferry.database.postgres.catalog.ValueCoercion;
import dev.recordferry.database.postgres.types.RenamedLabels;
import dev.recordferry.model.Column;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The column types of a staging table. A column is staged as text unless it has the source's type, and is converted
 * once all rows are in, so that an invalid value is reported with its key.
 */
public record StagingColumns(Sql sql, TableMapping destination) {
    /** The column that takes this one of the source, as CREATE TABLE declares it. */
    public String definition(String source) {
        Column column = targetColumn(source);
        return Sql.quote(column.name()) + " " + (hasSourceType(source) ? TableDdl.type(column) : "text");
    }

    /**
     * An invalid value is reported and set to NULL, so that the search for other violations can go on. Returns the
     * columns that had one.
     */
    public Set<String> convertUpserts(String upserts, PostgresViolations violations) {
        Set<String> nulledColumns = new HashSet<>();
        List<String> key = destination.keyColumns().stream().map(Column::name).toList();
        List<Column> stagedAsText = stagedAsText(destination.columns().keySet());
        for (Column column : stagedAsText) {
            String type = column.type().sql();
            Reason reason = new Reason(Kind.VALUE, destination.target().name(), List.of(column.name()), type);
            withInvalidCondition(column, condition -> {
                if (violations.find(reason, key, "SELECT * FROM " + upserts + " WHERE " + condition)) {
                    nulledColumns.add(column.name());
                    sql.run("UPDATE " + upserts + " SET " + Sql.quote(column.name()) + " = NULL WHERE " + condition);
                }
            });
        }
        if (!stagedAsText.isEmpty()) {
            sql.tryWithSavepoint(() -> retype(upserts, stagedAsText)).ifPresent(failed -> {
                violations.throwIfAny(failed);
                throw failed;
            });
        }
        return nulledColumns;
    }

    public void convertEmptyUpserts(String upserts) {
        retype(upserts, stagedAsText(destination.columns().keySet()));
    }

    /** Drops the keys that are invalid, which the target cannot have. Returns whether it applied renamed enum labels. */
    public boolean convertDeletes(String deletes) {
        List<Column> stagedAsText = stagedAsText(destination.source().key());
        boolean relabelled = RenamedLabels.applyTo(sql, deletes, stagedAsText);
        stagedAsText.forEach(column ->
                withInvalidCondition(column, condition -> sql.run("DELETE FROM " + deletes + " WHERE " + condition)));
        retype(deletes, stagedAsText);
        return relabelled;
    }

    private List<Column> stagedAsText(Collection<String> sources) {
        return sources.stream()
                .filter(source -> !hasSourceType(source))
                .map(this::targetColumn)
                .toList();
    }

    private boolean hasSourceType(String source) {
        return destination.sameType(source)
                && !targetColumn(source).type().sql().contains(".");
    }

    private Column targetColumn(String source) {
        return requireNonNull(destination.columns().get(source));
    }

    /** Passes on the condition that a value is invalid: the fast one, or if that fails, the slow one that cannot. */
    private void withInvalidCondition(Column column, Consumer<String> use) {
        String value = Sql.quote(column.name());
        sql.tryWithSavepoint(() -> use.accept("NOT " + ValueCoercion.exact(value, column.type())))
                .ifPresent(failed -> {
                    String isValid =
                            ValueCoercion.createTryFunction(sql, "boolean", ValueCoercion.exact("v", column.type()));
                    use.accept(isValid + "(" + value + ") IS NOT TRUE");
                });
    }

    private void retype(String table, List<Column> columns) {
        if (!columns.isEmpty()) {
            sql.run(columns.stream()
                    .map(column -> " ALTER %1$s TYPE %2$s%3$s USING CAST(%1$s AS %2$s)"
                            .formatted(Sql.quote(column.name()), column.type().sql(), TableDdl.collation(column)))
                    .collect(joining(",", "ALTER TABLE " + table, "")));
        }
    }
}
