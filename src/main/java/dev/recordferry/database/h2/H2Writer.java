package dev.recordferry.database.h2;

import dev.recordferry.database.Blocker;
import dev.recordferry.database.Destination;
import dev.recordferry.database.RowsDoNotFit;
import dev.recordferry.database.Sql;
import dev.recordferry.database.Writer;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Report;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.h2.value.TypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows in three moves. H2 checks foreign keys row by row and cannot defer them, so first the state that the
 * tables are to reach is worked out in scratch tables, then that state is checked, and only then is it written.
 */
final class H2Writer implements Writer {
    private final Sql sql;
    private final H2Catalog catalog;
    private final H2Scratch scratch;
    private final H2Fit fit;
    private @Nullable H2Plans plans;

    H2Writer(Sql sql, H2Catalog catalog, H2Scratch scratch) {
        this.sql = sql;
        this.catalog = catalog;
        this.scratch = scratch;
        this.fit = new H2Fit(sql);
    }

    @Override
    public synchronized void stage(Destination destination, Operation operation, List<byte[]> lines) {
        H2Stage stage = plans().stage(destination);
        if (operation == Operation.DELETE) {
            stage.addDeletes(lines);
        } else {
            stage.addRows(lines);
        }
    }

    @Override
    public synchronized void stageClearing(Destination destination) {
        plans().stage(destination).addClearing();
    }

    @Override
    public synchronized Map<TableName, Counts> apply(boolean sourceWins, Report report) {
        H2Plans staged = plans;
        forget();
        if (staged == null) {
            return Map.of();
        }
        staged.stages().forEach(H2Stage::match);
        new H2Rules(sql, staged, sourceWins).settle();
        List<Blocker> blockers = new H2Diagnosis(sql, staged).blockers();
        if (!blockers.isEmpty()) {
            throw new RowsDoNotFit(blockers, null);
        }
        Map<TableName, Counts> counts = new TreeMap<>();
        for (H2Plan plan : staged.open()) {
            H2Comparison.mark(sql, plan, catalog.types());
            counts.put(plan.table().name(), plan.counts());
        }
        new H2Schedule(sql, staged, report).write();
        return counts;
    }

    @Override
    public synchronized boolean hasRows(Table target) {
        new H2Triggers(sql).refuse(target.name(), "SELECT");
        return sql.exists("SELECT 1 FROM " + Sql.quote(target.name()));
    }

    @Override
    public synchronized LineReader keys(Destination destination) {
        List<String> key = destination.keyColumns().stream().map(Column::name).toList();
        String keep = destination.keep();
        String query =
                select(destination, key) + (keep == null ? "" : " WHERE " + H2Sql.condition(keep) + " IS NOT TRUE");
        // The result is not lazy: H2 sets it aside on disk, so that the connection is free for staging.
        ResultSet rows = sql.with(connection -> {
            Statement statement = connection.createStatement();
            statement.closeOnCompletion();
            statement.setEscapeProcessing(false);
            return statement.executeQuery(query);
        });
        return new LineReader() {
            @Override
            public byte @Nullable [] next() {
                synchronized (H2Writer.this) {
                    return sql.with(connection ->
                                    rows.next() ? Optional.of(H2Values.line(rows)) : Optional.<byte[]>empty())
                            .orElse(null);
                }
            }

            @Override
            public void close() {
                sql.with(connection -> {
                    rows.close();
                    return rows;
                });
            }
        };
    }

    @Override
    public synchronized List<Optional<byte[]>> current(Destination destination, List<byte[]> keys) {
        List<String> key = destination.keyColumns().stream().map(Column::name).toList();
        Table table = Table.of(
                        destination.target().name(),
                        catalog.columns(destination.target().name()),
                        List.of())
                .withKey(key);
        List<TypeInfo> types = table.keyColumns().stream()
                .map(column -> catalog.types().of(column.type()))
                .toList();
        String query = select(destination, destination.target().columnNames()) + " WHERE "
                + H2Sql.each(key, " AND ", column -> column + " IS NOT DISTINCT FROM ?") + " FETCH FIRST ROW ONLY";
        return keys.stream()
                .map(line -> fit.fitAll(Lines.split(line), types)
                        .flatMap(values -> sql.list(query, H2Values::line, values.toArray()).stream()
                                .findFirst()))
                .toList();
    }

    synchronized void forget() {
        plans = null;
    }

    private String select(Destination destination, List<String> columns) {
        new H2Triggers(sql).refuse(destination.target().name(), "SELECT");
        return "SELECT " + Sql.quote(columns) + " FROM "
                + Sql.quote(destination.target().name());
    }

    private H2Plans plans() {
        if (plans == null) {
            plans = new H2Plans(sql, catalog, scratch, fit);
        }
        return plans;
    }
}
