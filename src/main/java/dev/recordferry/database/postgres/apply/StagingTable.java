package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKeys;
import dev.recordferry.database.postgres.catalog.PostgresViolations;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.CopyWriter;
import dev.recordferry.database.postgres.ddl.StagingColumns;
import dev.recordferry.database.postgres.ddl.TableDdl;
import dev.recordferry.database.write.Fills;
import dev.recordferry.model.Column;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The upserts and deleted keys for one table, in temporary tables whose columns have the target's names, and the SQL
 * conditions that refer to them.
 */
final class StagingTable {
    /** A column of the upserts: whether the row is deleted and inserted again, not updated. */
    static final String REINSERT = "recordferry_reinsert";

    private final Sql sql;
    private final TableMapping destination;
    private final StagingColumns columns;
    private final String upserts;
    private final String deletes;
    private boolean hasUpserts;
    private boolean hasDeletes;
    private long records;

    /** Whether a deleted key has a NULL. Such rows are deleted too, although no join on the key finds them. */
    private boolean deletesNullKeys;

    private boolean clearing;
    private UnaryOperator<String> exempt = row -> "false";
    private boolean reinserts;
    private boolean filled;

    StagingTable(Sql sql, TableMapping destination, int number) {
        this.sql = sql.about(destination.target().name());
        this.destination = destination;
        this.columns = new StagingColumns(this.sql, destination);
        this.upserts = "pg_temp.recordferry_upserts_" + number;
        this.deletes = "pg_temp.recordferry_deletes_" + number;
    }

    void add(Operation operation, List<byte[]> lines, CopyWriter copyWriter) {
        records += lines.size();
        if (operation == Operation.DELETE) {
            if (!hasDeletes) {
                copyWriter.end();
                create(deletes, destination.source().key(), List.of());
                hasDeletes = true;
            }
            copyWriter.send(name(), deletes, lines, null);
        } else {
            if (!hasUpserts) {
                copyWriter.end();
                createUpserts();
            }
            if (imported().isEmpty()) {
                copyWriter.end();
                sql.run("INSERT INTO " + upserts + " SELECT FROM generate_series(1, " + lines.size() + ")");
                return;
            }
            Set<String> sources = destination.columns().keySet();
            String into = upserts + " (" + Sql.quote(imported()) + ")";
            copyWriter.send(name(), into, lines, CopyWriter.positions(destination.source(), sources));
        }
    }

    private void createUpserts() {
        create(upserts, destination.columns().keySet(), List.of(REINSERT + " boolean NOT NULL DEFAULT false"));
        hasUpserts = true;
    }

    /** After {@link #convert}: creates the table of upserts if there is none yet. */
    void allowConvertedUpserts() {
        if (!hasUpserts) {
            createUpserts();
            columns.convertEmptyUpserts(upserts);
            analyze(upserts);
        }
    }

    void clear() {
        clearing = true;
    }

    /** Exempts rows from the clearing, by a condition on their alias. */
    void exemptFromDelete(UnaryOperator<String> condition) {
        exempt = condition;
    }

    private void create(String name, Collection<String> sources, List<String> more) {
        String definitions = Stream.concat(sources.stream().map(columns::definition), more.stream())
                .collect(joining(", "));
        sql.run("CREATE TEMPORARY TABLE " + name + " (" + definitions + ") ON COMMIT DROP");
    }

    /** Gives the staged columns the target's types. Returns those in which an invalid value was reported and set to NULL. */
    Set<String> convert(PostgresViolations violations) {
        Set<String> nulledColumns = Set.of();
        if (hasUpserts) {
            nulledColumns = columns.convertUpserts(upserts, violations);
            analyze(upserts);
        }
        if (hasDeletes) {
            boolean relabelled = columns.convertDeletes(deletes);
            analyze(deletes);
            if (relabelled && hasUpserts) {
                sql.run("DELETE FROM " + deletes + " gone WHERE " + upserted("gone"));
            }
            deletesNullKeys = destination.keyColumns().stream().anyMatch(Column::nullable)
                    && sql.exists("SELECT FROM " + deletes + " d WHERE NOT (" + ForeignKeys.noneNull("d", key()) + ")");
        }
        return nulledColumns;
    }

    /** Autovacuum never analyzes a temporary table. Only its size and keys matter here, which a small sample shows. */
    private void analyze(String table) {
        String analyze = "ANALYZE " + table + (key().isEmpty() ? "" : " (" + Sql.quote(key()) + ")");
        sql.run("SET LOCAL default_statistics_target = 10; " + analyze + "; RESET default_statistics_target");
    }

    /** Marks the upserts {@code s} that meet a condition for deleting and inserting again. Returns whether any did. */
    boolean reinsert(String condition) {
        String mark = "UPDATE " + upserts + " s SET " + REINSERT + " = true WHERE NOT " + REINSERT;
        boolean any = sql.run(mark + " AND " + condition) > 0;
        reinserts |= any;
        return any;
    }

    /** Adds the columns of {@code fill} to the upserts. Each expression is evaluated once, and only for new rows. */
    void fill() {
        String alias = Sql.quote(name().name());
        String sameKey = sameKey(alias, "recordferry_old");
        for (TableMapping.Fill fill : destination.fills()) {
            String column = Sql.quote(fill.column().name());
            // A domain might refuse the NULL that the column starts with. CASE gives its base type.
            String type = sql.text("SELECT format_type(pg_typeof(CASE WHEN false THEN NULL::%s END), -1)"
                    .formatted(fill.column().type().sql()));
            sql.run("ALTER TABLE %s ADD %s %s%s".formatted(upserts, column, type, TableDdl.collation(fill.column())));
            sql.run("UPDATE %s %s SET %s = recordferry_old.%3$s FROM %s recordferry_old WHERE %s"
                    .formatted(upserts, alias, column, table(), sameKey));
            Fills.run(
                    sql,
                    fill,
                    "UPDATE %s %s SET %s = %s WHERE NOT EXISTS (SELECT FROM %s recordferry_old WHERE %s)"
                            .formatted(upserts, alias, column, fill.sql(), table(), sameKey));
        }
        filled = true;
    }

    void drop() {
        if (hasUpserts) {
            sql.run("DROP TABLE " + upserts);
        }
        if (hasDeletes) {
            sql.run("DROP TABLE " + deletes);
        }
    }

    /** Its failure names this table, as that of {@link #exists} does. */
    long run(String statement) {
        return sql.run(statement);
    }

    /** Counts all rows: for EXISTS, the planner would expect an early match, and choose loops that take quadratic time. */
    boolean exists(String query) {
        return sql.number("SELECT count(*) FROM (" + query + ") found") > 0;
    }

    TableMapping destination() {
        return destination;
    }

    Table target() {
        return destination.target();
    }

    TableName name() {
        return destination.target().name();
    }

    /** The target table without the tables that inherit from it, for a FROM clause. */
    String table() {
        return Relations.ownRows(destination.target());
    }

    String upserts() {
        return upserts;
    }

    String deletes() {
        return deletes;
    }

    boolean hasUpserts() {
        return hasUpserts;
    }

    boolean hasDeletes() {
        return hasDeletes;
    }

    /** How many rows and keys were staged. */
    long records() {
        return records;
    }

    /** Whether each of the target's columns is staged or generated. */
    boolean importsAllColumns() {
        List<String> imported = imported();
        return target().columns().stream()
                .allMatch(column -> column.generated() != null || imported.contains(column.name()));
    }

    boolean clearing() {
        return clearing;
    }

    boolean deletesRows() {
        return hasDeletes || clearing;
    }

    boolean reinserts() {
        return reinserts;
    }

    /** Whether it changes any row. A table may be registered only so that its settings are known. */
    boolean writes() {
        return hasUpserts || deletesRows();
    }

    /** The target's names of the key's columns. */
    List<String> key() {
        return destination.keyColumns().stream().map(Column::name).toList();
    }

    /** The target's names of all columns that are staged. */
    List<String> imported() {
        return destination.columns().values().stream().map(Column::name).toList();
    }

    /** The condition that two rows have the same key. Without a key, none do. */
    String sameKey(String one, String other) {
        return key().isEmpty() ? "false" : ForeignKeys.equal(one, key(), other, key());
    }

    /** The condition that {@code keep} protects the target's row of this alias. */
    String kept(String row) {
        String exists = "EXISTS (SELECT FROM %s kept WHERE kept.relation = %s.tableoid AND kept.place = %2$s.ctid)";
        return destination.keep() == null ? "false" : exists.formatted(KeptRows.TABLE, row);
    }

    /** The condition that the target's row of this alias is to be deleted. */
    String deleted(String row) {
        if (clearing) {
            return "(NOT " + kept(row) + " AND NOT " + exempt.apply(row) + ")";
        }
        String named =
                hasDeletes ? "EXISTS (SELECT FROM " + deletes + " gone WHERE " + sameKey("gone", row) + ")" : "false";
        return deletesNullKeys
                ? "(" + named + " OR NOT (" + ForeignKeys.noneNull(row, key()) + ") AND NOT " + kept(row) + ")"
                : named;
    }

    /** The condition that a new version of the target's row of this alias is staged. */
    String upserted(String row) {
        return hasUpserts ? "EXISTS (SELECT FROM " + upserts + " newer WHERE " + sameKey("newer", row) + ")" : "false";
    }

    String untouched(String row) {
        return "NOT (" + deleted(row) + ") AND NOT (" + upserted(row) + ")";
    }

    /**
     * The upserts with all the target's columns, as they will be stored. In a new row, a column that only the target
     * has is NULL here unless {@code fill} has set it, since evaluating its default could advance a sequence.
     */
    String mergedUpserts() {
        List<String> imported = imported();
        List<Column> others = target().columns().stream()
                .filter(column -> !imported.contains(column.name()))
                .filter(column -> !(filled && destination.filledColumns().contains(column.name())))
                .toList();
        if (others.isEmpty()) {
            return upserts;
        }
        String stored = others.stream()
                .filter(column -> column.generated() == null)
                .map(column -> ", t." + Sql.quote(column.name()))
                .collect(joining());
        String generated = others.stream()
                .filter(column -> column.generated() != null)
                .map(column -> ", " + column.generated() + " AS " + Sql.quote(column.name()))
                .collect(joining());
        return "(SELECT *" + generated + " FROM (SELECT s.*" + stored + " FROM " + upserts + " s LEFT JOIN " + table()
                + " t ON " + sameKey("s", "t") + ") stored)";
    }
}
