package dev.recordferry.database.postgres.apply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKey;
import dev.recordferry.database.postgres.connection.CopyWriter;
import dev.recordferry.database.postgres.ddl.TableDdl;
import dev.recordferry.model.Column;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The rows and keys that wait for one table, in temporary tables whose columns have the target's names. It also gives
 * the pieces of SQL that speak of them.
 */
public final class StagingTable {
    /** A column of the upserts: whether the row is deleted and inserted again, not updated. */
    static final String REINSERT = "recordferry_reinsert";

    private final Sql sql;
    private final TableMapping destination;
    private final String upserts;
    private final String deletes;
    private boolean hasUpserts;
    private boolean hasDeletes;

    /** A replacement removes rows whose key is NULL too, though NULL equals nothing. */
    private boolean deletesNullKeys;

    private boolean clearing;
    private boolean reinserts;

    StagingTable(Sql sql, TableMapping destination, int number) {
        this.sql = sql;
        this.destination = destination;
        this.upserts = "pg_temp.recordferry_upserts_" + number;
        this.deletes = "pg_temp.recordferry_deletes_" + number;
    }

    void add(Operation operation, List<byte[]> lines, CopyWriter channel) {
        if (operation == Operation.DELETE) {
            if (!hasDeletes) {
                channel.end();
                create(deletes, destination.source().key(), List.of());
                hasDeletes = true;
            }
            channel.send(deletes, lines, null);
        } else {
            if (!hasUpserts) {
                channel.end();
                createUpserts();
            }
            if (imported().isEmpty()) {
                channel.end();
                sql.run("INSERT INTO " + upserts + " SELECT FROM generate_series(1, " + lines.size() + ")");
                return;
            }
            channel.send(
                    upserts + " (" + Sql.quote(imported()) + ")",
                    lines,
                    CopyWriter.positions(
                            destination.source(), destination.columns().keySet()));
        }
    }

    private void createUpserts() {
        create(upserts, destination.columns().keySet(), List.of(REINSERT + " boolean NOT NULL DEFAULT false"));
        hasUpserts = true;
    }

    /** After {@link #convert}: makes sure that there is a table to add upserts to. */
    void allowConvertedUpserts() {
        if (!hasUpserts) {
            createUpserts();
            retype(upserts, loose(destination.columns().keySet()));
        }
    }

    void clear() {
        clearing = true;
    }

    /** A column waits as text unless its values are sure to fit, so that one that does not can be named by its key. */
    private void create(String name, Collection<String> columns, List<String> more) {
        sql.run("CREATE TEMPORARY TABLE " + name + " ("
                + Stream.concat(
                                columns.stream()
                                        .map(source -> Sql.quote(place(source).name()) + " "
                                                + (sure(source)
                                                        ? place(source).type().sql() + TableDdl.collation(place(source))
                                                        : "text")),
                                more.stream())
                        .collect(joining(", "))
                + ") ON COMMIT DROP");
    }

    private boolean sure(String source) {
        return destination.sameType(source) && !place(source).type().sql().contains(".");
    }

    private Column place(String source) {
        return requireNonNull(destination.columns().get(source));
    }

    /** Gives the waiting columns their types. A value that does not fit is noted, and then made NULL so that the search can go on. */
    Set<String> convert(ViolationCollector blockers) {
        Set<String> spoiled = new HashSet<>();
        if (hasUpserts) {
            List<Column> loose = loose(destination.columns().keySet());
            for (Column column : loose) {
                unfit(column, condition -> {
                    if (blockers.require(
                            Violation.Kind.VALUE,
                            name(),
                            List.of(column.name()),
                            column.type().sql(),
                            key(),
                            "SELECT * FROM " + upserts + " WHERE " + condition)) {
                        spoiled.add(column.name());
                        sql.run("UPDATE " + upserts + " SET " + Sql.quote(column.name()) + " = NULL WHERE "
                                + condition);
                    }
                });
            }
            sql.tryWithSavepoint(() -> retype(upserts, loose)).ifPresent(failed -> {
                blockers.throwIfAny(failed);
                throw failed;
            });
        }
        if (hasDeletes) {
            List<Column> loose = loose(destination.source().key());
            // The target cannot have a row whose key it cannot hold.
            loose.forEach(
                    column -> unfit(column, condition -> sql.run("DELETE FROM " + deletes + " WHERE " + condition)));
            retype(deletes, loose);
            deletesNullKeys = destination.keyColumns().stream().anyMatch(Column::nullable)
                    && sql.exists("SELECT FROM " + deletes + " d WHERE NOT (" + ForeignKey.allSet("d", key()) + ")");
        }
        return spoiled;
    }

    private List<Column> loose(Collection<String> sources) {
        return sources.stream().filter(source -> !sure(source)).map(this::place).toList();
    }

    /** Uses the condition that a value does not fit: the quick one, or if that raises an error the slow one that cannot. */
    private void unfit(Column column, Consumer<String> use) {
        String value = Sql.quote(column.name());
        if (sql.tryWithSavepoint(() -> use.accept("NOT " + ValueCoercion.exact(value, column.type())))
                .isPresent()) {
            use.accept(ValueCoercion.orNull(sql, "boolean", ValueCoercion.exact("v", column.type())) + "(" + value
                    + ") IS NOT TRUE");
        }
    }

    private void retype(String table, List<Column> columns) {
        if (!columns.isEmpty()) {
            sql.run("ALTER TABLE " + table
                    + columns.stream()
                            .map(column -> " ALTER %1$s TYPE %2$s%3$s USING CAST(%1$s AS %2$s)"
                                    .formatted(
                                            Sql.quote(column.name()),
                                            column.type().sql(),
                                            TableDdl.collation(column)))
                            .collect(joining(",")));
        }
        // The planner knows nothing of a temporary table, and only its size and keys matter here.
        sql.run("ANALYZE " + table + (key().isEmpty() ? "" : " (" + Sql.quote(key()) + ")"));
    }

    /** Marks the upserts {@code s} that meet a condition for deleting and inserting again. Returns whether any did. */
    boolean reinsert(String condition) {
        boolean any = sql.run("UPDATE " + upserts + " s SET " + REINSERT + " = true WHERE NOT " + REINSERT + " AND "
                        + condition)
                > 0;
        reinserts |= any;
        return any;
    }

    void drop() {
        if (hasUpserts) {
            sql.run("DROP TABLE " + upserts);
        }
        if (hasDeletes) {
            sql.run("DROP TABLE " + deletes);
        }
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

    /** The target's own rows, for a FROM clause. */
    String table() {
        return own(destination.target());
    }

    public static String own(Table table) {
        return (table.partitionBy() == null ? "ONLY " : "") + Sql.quote(table.name());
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

    boolean clearing() {
        return clearing;
    }

    boolean reinserts() {
        return reinserts;
    }

    /** Whether it changes any row. A table may be staged only so that its settings are known. */
    boolean writes() {
        return hasUpserts || hasDeletes || clearing;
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
        return key().isEmpty() ? "false" : ForeignKey.equal(one, key(), other, key());
    }

    /** The condition that the target's row of this alias is guarded by {@code keep}. */
    String kept(String row) {
        return destination.keep() == null
                ? "false"
                : "EXISTS (SELECT FROM " + KeptRows.TABLE + " kept WHERE kept.relation = " + row
                        + ".tableoid AND kept.place = " + row + ".ctid)";
    }

    /** The condition that the target's row of this alias is to be deleted. */
    String deleted(String row) {
        if (clearing) {
            return "NOT " + kept(row);
        }
        String named =
                hasDeletes ? "EXISTS (SELECT FROM " + deletes + " gone WHERE " + sameKey("gone", row) + ")" : "false";
        return deletesNullKeys
                ? "(" + named + " OR NOT (" + ForeignKey.allSet(row, key()) + ") AND NOT " + kept(row) + ")"
                : named;
    }

    /** The condition that a new version of the target's row of this alias is waiting. */
    String upserted(String row) {
        return hasUpserts ? "EXISTS (SELECT FROM " + upserts + " newer WHERE " + sameKey("newer", row) + ")" : "false";
    }

    String untouched(String row) {
        return "NOT (" + deleted(row) + ") AND NOT (" + upserted(row) + ")";
    }

    /**
     * The upserts with all the target's columns, as they will be. In a new row, a column that only the target has is
     * shown as NULL, since working out its default could advance a sequence.
     */
    String future() {
        List<String> imported = imported();
        List<Column> others = target().columns().stream()
                .filter(column -> !imported.contains(column.name()))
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
