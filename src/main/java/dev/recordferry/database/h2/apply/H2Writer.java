package dev.recordferry.database.h2.apply;

import dev.recordferry.database.KeepRules;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.h2.catalog.WorkTables;
import dev.recordferry.database.h2.connection.SqlFragments;
import dev.recordferry.database.h2.internal.ValueCodec;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.keep.OwnRows;
import dev.recordferry.database.write.Violations;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Computes the tables' final state in work tables, checks it against the constraints, and only then writes it. */
public final class H2Writer implements RowWriter {
    /** A larger value is not read for a comparison, since it might not fit the heap. */
    private static final int LARGE_BYTES = 4 * 1024 * 1024;

    private final Sql sql;
    private final TableCatalog catalog;
    private final WorkTables workTables;

    private @Nullable TargetTables plans;
    private @Nullable KeepRules keepRules;
    private SourceOrphans orphans = SourceOrphans.NONE;

    public H2Writer(Sql sql, TableCatalog catalog, WorkTables workTables) {
        this.sql = sql;
        this.catalog = catalog;
        this.workTables = workTables;
    }

    @Override
    public synchronized void registerTable(TableMapping mapping) {
        plans().stage(mapping);
    }

    @Override
    public synchronized void stage(TableMapping mapping, Operation operation, List<byte[]> lines) {
        StagingTable stage = plans().stage(mapping);
        if (operation == Operation.DELETE) {
            stage.addDeletes(lines);
        } else {
            stage.addRows(lines);
        }
    }

    @Override
    public synchronized void stageClearing(TableMapping mapping) {
        plans().stage(mapping).addClearing();
    }

    @Override
    public synchronized Map<TableName, Counts> apply(boolean sourceWins, Report report) {
        TargetTables staged = plans;
        discard();
        if (staged == null) {
            return Map.of();
        }
        if (keepRules != null) {
            OwnRows.protect(sql, new H2KeepDialect(sql, staged, workTables), keepRules, report);
        }
        staged.stages().forEach(StagingTable::match);
        OrphanedKeys orphaned = new OrphanedKeys(orphans, report);
        new CascadedDeletes(staged, orphaned, sourceWins).plan();
        new ViolationFinder(staged, orphaned, new Violations()).throwIfAny();
        Map<TableName, Counts> counts = new TreeMap<>();
        for (TablePlan plan : staged.open()) {
            new UnchangedRows(plan, catalog.types()).mark();
            counts.put(plan.table().name(), plan.counts());
        }
        new ChangeApplier(staged, orphaned, report).run();
        return counts;
    }

    @Override
    public synchronized void acceptOrphans(SourceOrphans accepted) {
        orphans = accepted;
    }

    public synchronized SourceOrphans orphans() {
        return orphans;
    }

    @Override
    public synchronized void followKeptRows(KeepRules rules) {
        keepRules = rules;
    }

    @Override
    public synchronized long countRows(Table target) {
        return sql.about(target.name()).number("SELECT COUNT(*) FROM " + Sql.quote(target.name()));
    }

    @Override
    public synchronized boolean hasRows(Table target) {
        new WriteSafetyCheck(sql).refuse(target.name(), "SELECT");
        return sql.about(target.name()).exists("SELECT 1 FROM " + Sql.quote(target.name()));
    }

    @Override
    public synchronized LineReader keys(TableMapping mapping) {
        List<String> key = mapping.keyColumns().stream().map(Column::name).toList();
        String keep = mapping.keep();
        String query =
                select(mapping, key) + (keep == null ? "" : " WHERE " + SqlFragments.condition(keep) + " IS NOT TRUE");
        // The result is not lazy: H2 buffers it on disk, so that the connection is free for staging.
        Sql table = sql.about(mapping.target().name());
        ResultSet rows = table.with(connection -> {
            Statement statement = connection.createStatement();
            statement.closeOnCompletion();
            statement.setEscapeProcessing(false);
            return statement.executeQuery(query);
        });
        LineReader lines = () -> {
            synchronized (this) {
                return table.with(connection -> rows.next()) ? table.with(connection -> ValueCodec.line(rows)) : null;
            }
        };
        return LineReader.of(lines, () -> table.perform(connection -> rows.close()));
    }

    /** Orphans, and keys that are equal under the database's collation, are found among staged rows, so those need all. */
    @Override
    public synchronized boolean readRows(TableMapping mapping, Consumer<byte[]> each) {
        Sql table = sql.about(mapping.target().name());
        List<Column> columns = List.copyOf(mapping.columns().values());
        String query = select(mapping, columns.stream().map(Column::name).toList());
        String anyLarge = columns.stream()
                .filter(Column::mayBeLarge)
                .map(column -> " OR OCTET_LENGTH(" + Sql.quote(column.name()) + ") > " + LARGE_BYTES)
                .collect(Collectors.joining("", "FALSE", ""));
        // OCTET_LENGTH cannot measure an array or a ROW.
        if (columns.stream()
                        .anyMatch(
                                column -> column.type().array() || column.type().holds(DataType.Kind.OTHER))
                || table.exists("SELECT 1 FROM information_schema.settings WHERE setting_name = 'COLLATION'")
                || table.exists(query + " WHERE " + anyLarge)
                || mapping.target().foreignKeys().stream()
                        .map(key -> ForeignKey.of(mapping.target().name(), key))
                        .anyMatch(this::hasOrphans)) {
            return false;
        }
        table.run("SET LAZY_QUERY_EXECUTION TRUE");
        table.forEach(query, row -> each.accept(ValueCodec.line(row)));
        table.run("SET LAZY_QUERY_EXECUTION FALSE");
        return true;
    }

    /** A parent that table that the target lacks counts too. */
    private boolean hasOrphans(ForeignKey key) {
        String query = "SELECT 1 FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s)"
                .formatted(
                        Sql.quote(key.child()),
                        SqlFragments.notNull("c", key.columns()),
                        Sql.quote(key.parent()),
                        SqlFragments.equal("c", key.columns(), "p", key.referenced()));
        new WriteSafetyCheck(sql).refuse(key.parent(), "SELECT");
        return catalog.columns(key.parent()).isEmpty() || sql.about(key.child()).exists(query);
    }

    @Override
    public synchronized List<Optional<byte[]>> current(TableMapping mapping, List<byte[]> keys) {
        return new RowLookup(sql, catalog).find(mapping, keys);
    }

    public synchronized void discard() {
        plans = null;
    }

    private String select(TableMapping mapping, List<String> columns) {
        TableName table = mapping.target().name();
        new WriteSafetyCheck(sql).refuse(table, "SELECT");
        return "SELECT " + Sql.quote(columns) + " FROM " + Sql.quote(table);
    }

    private TargetTables plans() {
        if (plans == null) {
            plans = new TargetTables(sql, catalog, workTables);
        }
        return plans;
    }
}
