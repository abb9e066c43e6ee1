package dev.recordferry.database.mysql.apply;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.database.mysql.ddl.TempTables;
import dev.recordferry.database.mysql.ddl.TempTables.TempTable;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Operation;
import dev.recordferry.model.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The upserts and deleted keys for one table, each in a temporary table with the target's column types. */
final class StagingTable {
    private final TableMapping destination;
    private final TargetTable target;
    private final TempTables temps;
    /** The source's columns that are written, those of the key first. */
    private final List<String> sent;

    private final List<String> imported;
    private @Nullable TempTable upserts;
    private @Nullable TempTable deletes;
    private boolean clearing;
    private String exempt = "FALSE";

    StagingTable(TableMapping destination, TargetTable target, TempTables temps) {
        this.destination = destination;
        this.target = target;
        this.temps = temps;
        this.sent = Stream.concat(destination.source().key().stream(), destination.columns().keySet().stream())
                .distinct()
                .toList();
        this.imported = sent.stream()
                .map(name -> requireNonNull(destination.columns().get(name)).name())
                .toList();
    }

    /** Where rows of this operation are loaded. The temporary table is created on first use. */
    BulkLoader.LoadTarget loadTarget(Operation operation) {
        boolean keys = operation == Operation.DELETE;
        if (keys && deletes == null) {
            deletes = temps.create(keyColumns(), key().size());
        } else if (!keys && upserts == null) {
            upserts = temps.create(target.columns(imported), key().size());
        }
        TempTable temp = requireNonNull(keys ? deletes : upserts);
        Map<String, String> columns = new LinkedHashMap<>();
        for (int i = 0; i < temp.width(); i++) {
            columns.put(sent.get(i), TempTable.column(i));
        }
        return new BulkLoader.LoadTarget(destination, operation, temp.name(), columns);
    }

    TableMapping destination() {
        return destination;
    }

    TableName name() {
        return target.name();
    }

    TargetTable target() {
        return target;
    }

    Optional<TempTable> upserts() {
        return Optional.ofNullable(upserts);
    }

    Optional<TempTable> deletes() {
        return Optional.ofNullable(deletes);
    }

    void clear() {
        clearing = true;
    }

    /** Exempts the target's rows that meet a condition from the clearing. */
    void exemptFromDelete(String condition) {
        exempt = condition;
    }

    /** The condition that a row of the target outlasts the clearing. */
    String outlastsClearing() {
        return "(" + kept() + " OR " + exempt + ")";
    }

    boolean clearing() {
        return clearing;
    }

    /** The target's columns that the source has values for. */
    List<String> imported() {
        return imported;
    }

    List<String> written() {
        return target.writable(imported);
    }

    List<String> key() {
        return imported.subList(0, destination.source().key().size());
    }

    List<Column> keyColumns() {
        return destination.keyColumns();
    }

    /** The qualified name under which the staged upserts have one of the target's columns. */
    String field(String column) {
        return requireNonNull(upserts).field(imported.indexOf(column));
    }

    List<String> fields(List<String> columns) {
        return columns.stream().map(this::field).toList();
    }

    /** The condition that a row of the target has the key of a row in one of the stage's tables. A resync also deletes rows with NULL in their key. */
    String sameKey(TempTable temp) {
        List<String> staged = temp.fields(0, key().size());
        return temp.equals(deletes)
                ? RowConditions.equalOrNull(staged, target.fields(key()))
                : RowConditions.equal(staged, target.fields(key()));
    }

    /** A FROM clause that joins staged rows to the target's rows of the same key. */
    String joined(TempTable temp) {
        return temp.name() + " JOIN " + target.from() + " ON " + sameKey(temp);
    }

    String joinedUpserts() {
        return joined(requireNonNull(upserts));
    }

    /** In {@link #joined}, the condition that the target's row has other values. */
    String differs() {
        return "NOT " + RowConditions.identical(target.columns(written()), fields(written()), target.fields(written()));
    }

    /** What follows FROM for the staged rows whose key the target lacks. */
    String newRows() {
        TempTable temp = requireNonNull(upserts);
        return key().isEmpty()
                ? temp.name()
                : temp.name() + " LEFT JOIN " + target.from() + " ON " + sameKey(temp) + " WHERE "
                        + RowConditions.unmatched(target.fields(key()));
    }

    /** The columns and values of an INSERT, and what follows its FROM. */
    record Insertion(List<String> columns, List<String> values, String rows) {}

    /** Inserts {@link #newRows}. The expressions of {@code fill} see them under the target's names. */
    Insertion insertion() {
        if (destination.fills().isEmpty()) {
            return new Insertion(written(), fields(written()), newRows());
        }
        String named = Sql.join(imported, column -> field(column) + " AS " + Sql.quote(column));
        return new Insertion(
                Stream.concat(written().stream(), destination.filledColumns().stream())
                        .toList(),
                Stream.concat(
                                target.fields(written()).stream(),
                                destination.fills().stream().map(TableMapping.Fill::sql))
                        .toList(),
                "(SELECT " + named + " FROM " + newRows() + ") " + target.alias());
    }

    /** The condition that {@code keep} protects a row of the target. */
    String kept() {
        return destination.keep() == null ? "FALSE" : "((" + destination.keep() + "\n) IS TRUE)";
    }

    /** Whether two different keys of the source may be equal in the target, as under another collation. */
    boolean mayMergeKeys() {
        return destination.source().keyColumns().stream().anyMatch(column -> {
            Column ours = requireNonNull(destination.columns().get(column.name()));
            boolean numbers =
                    column.type().holds(DataType.Kind.INTEGER) && ours.type().holds(DataType.Kind.INTEGER);
            return !numbers
                    && !(destination.sameType(column.name()) && Objects.equals(column.collation(), ours.collation()));
        });
    }
}
