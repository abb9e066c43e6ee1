package dev.recordferry.database.h2.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.h2.value.ValueNull;
import org.h2.value.ValueVarbinary;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/** Takes the source's rows and deleted keys into a table's plan, and matches them with the rows that are there. */
final class StagingTable {
    private final Sql sql;
    private final TargetTables plans;
    private final TablePlan plan;
    private final TableMapping destination;
    private final WorkTables scratch;
    private final ValueCoercion fit;
    private final Set<String> unfit = new LinkedHashSet<>();
    private @Nullable String deletes;
    private boolean clearing;

    StagingTable(
            Sql sql,
            TargetTables plans,
            TablePlan plan,
            TableMapping destination,
            WorkTables scratch,
            ValueCoercion fit) {
        this.sql = sql;
        this.plans = plans;
        this.plan = plan;
        this.destination = destination;
        this.scratch = scratch;
        this.fit = fit;
    }

    TablePlan plan() {
        return plan;
    }

    TableMapping destination() {
        return destination;
    }

    /** The columns for which some value did not fit. */
    Set<String> unfit() {
        return unfit;
    }

    /** The condition that this column's value did not fit in the planned row {@code r}, which has NULL there. */
    String unfitIn(String column) {
        return "LOCATE(',%s,', COALESCE(r.%s, '')) > 0"
                .formatted(List.copyOf(plan.sent()).indexOf(column), TablePlan.UNFIT);
    }

    void addRows(List<byte[]> lines) {
        if (lines.isEmpty()) {
            return;
        }
        plan.open();
        List<String> columns = List.copyOf(plan.sent());
        List<TypeInfo> types = types(columns);
        int[] positions = destination.positions();
        Layout layout = Layout.ofRows(destination.source());
        String into = "%s (%s, %s, %s, %s)"
                .formatted(plan.rows(), Sql.quote(columns), TablePlan.NUMBER, TablePlan.KEY, TablePlan.UNFIT);
        BulkLoader.run(sql, into, types, lines.stream().map(line -> {
            List<@Nullable String> texts = Lines.split(line);
            List<Value> values = new ArrayList<>();
            StringJoiner refused = new StringJoiner(",", ",", ",").setEmptyValue("");
            for (int i = 0; i < positions.length; i++) {
                Optional<Value> value = fit.fit(texts.get(positions[i]), types.get(i));
                values.add(value.orElse(ValueNull.INSTANCE));
                if (value.isEmpty()) {
                    refused.add(Integer.toString(i));
                    unfit.add(columns.get(i));
                }
            }
            values.add(ValueBigint.get(plan.numberStaged(line.length)));
            values.add(plan.key().isEmpty() ? ValueNull.INSTANCE : ValueVarbinary.getNoCopy(layout.keyOf(line)));
            values.add(refused.length() == 0 ? ValueNull.INSTANCE : ValueVarchar.get(refused.toString()));
            return values;
        }));
    }

    /** A key that the target's types cannot hold names no row there. */
    void addDeletes(List<byte[]> keys) {
        if (keys.isEmpty()) {
            return;
        }
        plan.open();
        if (deletes == null) {
            deletes = scratch.create(
                    plan.key().stream()
                            .map(name -> Sql.quote(name) + " " + plans.types().base(type(name)))
                            .collect(joining(", ")),
                    List.of(Sql.quote(plan.key())));
        }
        List<TypeInfo> types = types(plan.key());
        BulkLoader.run(
                sql,
                deletes,
                types,
                keys.stream().map(key -> fit.fitAll(Lines.split(key), types)).flatMap(Optional::stream));
    }

    void addClearing() {
        plan.open();
        clearing = true;
    }

    /** Gives their fates to the rows that the source names, but for those that {@code keep} guards. */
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
            plan.note(sql.number("SELECT COUNT(*)" + named + plan.kept("t")), 0);
            plan.doom("t", named + "NOT " + plan.kept("t"), RowAction.DELETE, 0);
        }
        if (clearing) {
            plan.doom(
                    "t",
                    " FROM %s t WHERE %s AND NOT %s".formatted(plan.name(), plan.untouched("t"), plan.kept("t")),
                    RowAction.DELETE,
                    0);
        }
        fillOtherColumns();
    }

    private void matchRows() {
        String pairs = " FROM %s r JOIN %s t ON %s WHERE ".formatted(plan.rows(), plan.name(), plan.sameKey("t", "r"));
        if (destination.keep() != null) {
            String guarded = "(SELECT DISTINCT r." + TablePlan.NUMBER + " n" + pairs + plan.kept("t") + ")";
            plan.note(sql.run("DELETE FROM %s WHERE %s IN %s".formatted(plan.rows(), TablePlan.NUMBER, guarded)), 0);
        }
        // Of several rows that the target takes for one, the diagnosis tells.
        String first = "NOT "
                + plan.plans(plan.sameKey("q", "r") + " AND q.%s < r.%s".formatted(TablePlan.NUMBER, TablePlan.NUMBER));
        sql.run("INSERT INTO %s SELECT t._ROWID_, %s, r.%s, 0%s%s"
                .formatted(plan.fates(), RowAction.UPDATE.literal(), TablePlan.NUMBER, pairs, first));
    }

    /** Completes the planned rows with what the target keeps or computes in the columns that were not sent. */
    private void fillOtherColumns() {
        List<Column> others = plan.table().columns().stream()
                .filter(column -> !plan.sent().contains(column.name()))
                .toList();
        String stored = others.stream()
                .filter(column -> column.generated() == null)
                .map(column -> Sql.quote(column.name()))
                .map(name -> "%s = (SELECT t.%s FROM %s WHERE f.n = r.%s FETCH FIRST ROW ONLY)"
                        .formatted(name, name, plan.fated("t"), TablePlan.NUMBER))
                .collect(joining(", "));
        for (String chunk : plan.chunks()) {
            String update = "UPDATE " + plan.rows() + " r SET ";
            String where = " WHERE r." + TablePlan.NUMBER + " " + chunk;
            if (!stored.isEmpty()) {
                sql.run(update + stored + where + " AND NOT " + plan.isNew());
            }
            for (Column column : others) {
                if (column.generated() != null) {
                    // An expression that fails here fails again when the row is written, and is reported then.
                    sql.tryWithSavepoint(
                            () -> sql.run(update + Sql.quote(column.name()) + " = " + column.generated() + where));
                }
            }
        }
    }

    private List<TypeInfo> types(List<String> columns) {
        return columns.stream().map(name -> plans.types().of(type(name))).toList();
    }

    private DataType type(String column) {
        return plan.table().column(column).orElseThrow().type();
    }
}
