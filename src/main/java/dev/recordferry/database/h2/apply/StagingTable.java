package dev.recordferry.database.h2.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.h2.internal.H2Type;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.write.Fills;
import dev.recordferry.model.Column;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads the source's rows and deleted keys into a table's plan, and matches them with the existing rows. */
final class StagingTable {
    private final Sql sql;
    private final TargetTables plans;
    private final TablePlan plan;
    private final TableMapping mapping;

    private final Set<String> invalidColumns = new LinkedHashSet<>();
    private @Nullable String deletes;
    private boolean clearing;
    private UnaryOperator<String> exempt = row -> "FALSE";

    StagingTable(TargetTables plans, TablePlan plan, TableMapping mapping) {
        this.sql = plan.sql();
        this.plans = plans;
        this.plan = plan;
        this.mapping = mapping;
    }

    TablePlan plan() {
        return plan;
    }

    TableMapping mapping() {
        return mapping;
    }

    /** The condition that the planned row {@code r} has NULL for an invalid value here. Empty if no row has. */
    Optional<String> invalidIn(String column) {
        if (!invalidColumns.contains(column)) {
            return Optional.empty();
        }
        int position = List.copyOf(plan.sent()).indexOf(column);
        return Optional.of("LOCATE(',%s,', COALESCE(r.%s, '')) > 0".formatted(position, TablePlan.INVALID));
    }

    void addRows(List<byte[]> lines) {
        if (lines.isEmpty()) {
            return;
        }
        plan.open();
        List<String> columns = List.copyOf(plan.sent());
        List<H2Type> types = types(columns);
        int[] positions = mapping.positions();
        Layout layout = Layout.ofRows(mapping.source());
        String into = "%s (%s, %s, %s, %s)"
                .formatted(plan.rows(), Sql.quote(columns), TablePlan.NUMBER, TablePlan.KEY, TablePlan.INVALID);
        load(into, types, lines.stream().map(line -> {
            List<@Nullable String> texts = Lines.split(line);
            List<Object> values = new ArrayList<>();
            StringJoiner rejected = new StringJoiner(",", ",", ",").setEmptyValue("");
            for (int i = 0; i < positions.length; i++) {
                H2Type type = types.get(i);
                Optional<Object> value = type.coerce(texts.get(positions[i]));
                values.add(value.map(type::streamIfLong).orElse(H2Type.NULL));
                if (value.isEmpty()) {
                    rejected.add(Integer.toString(i));
                    invalidColumns.add(columns.get(i));
                }
            }
            values.add(plan.numberStaged(line.length));
            values.add(plan.key().isEmpty() ? H2Type.NULL : layout.keyOf(line));
            values.add(rejected.length() == 0 ? H2Type.NULL : rejected.toString());
            return values;
        }));
    }

    /** A key that is invalid for the target's types matches no row there, and is skipped. */
    void addDeletes(List<byte[]> keys) {
        if (keys.isEmpty()) {
            return;
        }
        plan.open();
        if (deletes == null) {
            deletes = plan.createKeyTable();
        }
        List<H2Type> types = types(plan.key());
        load(deletes, types, keys.stream().flatMap(key -> H2Type.coerceAll(Lines.split(key), types).stream()));
    }

    void addClearing() {
        plan.open();
        clearing = true;
    }

    /** Exempts rows from the clearing, by a condition on their alias. */
    void exemptFromDelete(UnaryOperator<String> condition) {
        exempt = condition;
    }

    boolean clearing() {
        return clearing;
    }

    /** The work table with the deleted keys. */
    Optional<String> deletes() {
        return Optional.ofNullable(deletes);
    }

    /** Assigns an action to each existing row that the source changed or deleted, unless {@code keep} protects it. */
    void match() {
        if (!plan.isOpen()) {
            return;
        }
        plans.triggers().refuse(plan.table().name(), "SELECT");
        if (!plan.key().isEmpty()) {
            matchRows();
        }
        if (deletes != null) {
            String named = " FROM %s d JOIN %s t ON %s WHERE %s AND "
                    .formatted(deletes, plan.name(), plan.sameKey("t", "d"), plan.untouched("t"));
            plan.addCounts(sql.number("SELECT COUNT(*)" + named + plan.kept("t")), 0);
            plan.planDeletes("t", named + "NOT " + plan.kept("t"), RowAction.DELETE, 0);
        }
        if (clearing) {
            String all = " FROM %s t WHERE %s AND NOT %s AND NOT %s"
                    .formatted(plan.name(), plan.untouched("t"), plan.kept("t"), exempt.apply("t"));
            plan.planDeletes("t", all, RowAction.DELETE, 0);
        }
        fillOtherColumns();
    }

    private void matchRows() {
        String pairs = " FROM %s r JOIN %s t ON %s WHERE ".formatted(plan.rows(), plan.name(), plan.sameKey("t", "r"));
        if (mapping.keep() != null) {
            String keptRows = "(SELECT DISTINCT r." + TablePlan.NUMBER + " n" + pairs + plan.kept("t") + ")";
            plan.addCounts(
                    sql.run("DELETE FROM %s WHERE %s IN %s".formatted(plan.rows(), TablePlan.NUMBER, keptRows)), 0);
        }
        // If several staged rows have equal keys in the target, the first is matched, and ViolationFinder reports them.
        String first = "NOT "
                + plan.hasPlannedRow(
                        plan.sameKey("q", "r") + " AND q.%s < r.%s".formatted(TablePlan.NUMBER, TablePlan.NUMBER));
        sql.run("INSERT INTO %s SELECT t._ROWID_, %s, r.%s, 0%s%s"
                .formatted(plan.actions(), RowAction.UPDATE.literal(), TablePlan.NUMBER, pairs, first));
    }

    /** Fills the columns that the source did not send with their existing, filled or generated values. */
    private void fillOtherColumns() {
        List<Column> others = plan.table().columns().stream()
                .filter(column -> !plan.sent().contains(column.name()))
                .toList();
        String stored = others.stream()
                .filter(column -> column.generated() == null)
                .map(column -> Sql.quote(column.name()))
                .map(name -> "%s = (SELECT t.%s FROM %s WHERE f.n = r.%s FETCH FIRST ROW ONLY)"
                        .formatted(name, name, plan.actionsWithRows("t"), TablePlan.NUMBER))
                .collect(joining(", "));
        for (String chunk : plan.chunks()) {
            String update = "UPDATE " + plan.rows() + " r SET ";
            String where = " WHERE r." + TablePlan.NUMBER + " " + chunk;
            if (!stored.isEmpty()) {
                sql.run(update + stored + where + " AND NOT " + plan.isNew());
            }
            mapping.fills().forEach(fill -> fill(fill, chunk));
            for (Column column : others) {
                if (column.generated() != null) {
                    // An expression that fails here fails again when the row is written, and is reported then.
                    sql.tryWithSavepoint(
                            () -> sql.run(update + Sql.quote(column.name()) + " = " + column.generated() + where));
                }
            }
        }
    }

    /** The planned rows get their table's name as an alias, since the expression may use it. */
    private void fill(TableMapping.Fill fill, String chunk) {
        String update = """
                UPDATE %s %s SET %s = %s WHERE %2$s.%s %s
                AND NOT EXISTS (SELECT 1 FROM %s recordferry_action WHERE recordferry_action.n = %2$s.%5$s)""".formatted(
                        plan.rows(),
                        Sql.quote(plan.table().name().name()),
                        Sql.quote(fill.column().name()),
                        fill.sql(),
                        TablePlan.NUMBER,
                        chunk,
                        plan.actions());
        Fills.run(sql, fill, update);
    }

    /** @param types those of the first columns; no further column may contain a ROW */
    private void load(String into, List<H2Type> types, Stream<List<Object>> values) {
        List<List<Object>> rows = values.toList();
        if (types.stream().anyMatch(H2Type::containsRow)) {
            rows.forEach(row -> insertWithCasts(into, types, row));
        } else if (!rows.isEmpty()) {
            String statement = "INSERT INTO " + into + " VALUES (?"
                    + ", ?".repeat(rows.get(0).size() - 1) + ")";
            sql.perform(connection -> {
                try (PreparedStatement insert = connection.prepareStatement(statement)) {
                    for (List<Object> row : rows) {
                        for (int i = 0; i < row.size(); i++) {
                            insert.setObject(i + 1, row.get(i));
                        }
                        insert.addBatch();
                    }
                    insert.executeBatch();
                    // The session caches the statement, and would keep the last row with it.
                    insert.clearParameters();
                }
            });
        }
    }

    /** See {@link H2Type#cast} for why a ROW cannot be bound as one parameter. */
    private void insertWithCasts(String into, List<H2Type> types, List<Object> row) {
        List<Object> parameters = new ArrayList<>();
        StringJoiner values = new StringJoiner(", ");
        for (int i = 0; i < row.size(); i++) {
            values.add(i < types.size() ? types.get(i).cast(row.get(i), parameters) : "?");
        }
        parameters.addAll(row.subList(types.size(), row.size()));
        sql.run("INSERT INTO " + into + " VALUES (" + values + ")", parameters.toArray());
    }

    private List<H2Type> types(List<String> columns) {
        return columns.stream().map(name -> plans.types().type(plan.type(name))).toList();
    }
}
