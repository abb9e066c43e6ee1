package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.ddl.ForeignKeyDefinition;
import dev.recordferry.database.postgres.ddl.IndexDefinition;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Fills existing tables that are empty, or nearly so, as a restore does: their indexes and foreign keys are dropped,
 * and built again after the rows, all in the import's transaction.
 *
 * <p>It assumes that the rows fit. Without those constraints nothing cascades and no conflict is found, but then one of
 * them cannot be built again, and the import starts over without a bulk load.
 */
final class BulkLoad {
    /** A table counts as nearly empty up to this many rows, or a tenth of those to come. */
    private static final long FEW_ROWS = 100;

    /** Such a {@code keep} condition must not see the new rows of the tables that it reads. */
    private static final Pattern SUBQUERY = Pattern.compile("(?i)\\b(select|table)\\b");

    /** New readers queue behind a lock request, so it waits only long enough for an autovacuum to give way. */
    private static final String LOCK = """
            DECLARE usual text := current_setting('lock_timeout');
            BEGIN
              PERFORM set_config('lock_timeout', '3s', true);
              LOCK TABLE %s IN ACCESS EXCLUSIVE MODE;
              PERFORM set_config('lock_timeout', usual, true);
            EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
              RAISE 'another session is using them';
            END""";

    private final TargetTables tables;
    private final Sql sql;
    private final Map<TableName, TableMapping> loaded;
    private final long rows;
    private final boolean stagesAllRows;
    private final Set<TableName> locked = new TreeSet<>();
    private final Map<TableName, DirectCopy> direct = new HashMap<>();
    private final List<IndexDefinition> indexes = new ArrayList<>();
    private final List<ForeignKeyDefinition> foreignKeys = new ArrayList<>();

    private BulkLoad(TargetTables tables, Map<TableName, TableMapping> loaded, long rows, boolean stagesAllRows) {
        this.stagesAllRows = stagesAllRows;
        this.rows = rows;
        this.tables = tables;
        this.sql = tables.sql();
        this.loaded = loaded;
    }

    /**
     * Chooses the tables and, unless it {@link #stagesAllRows}, locks them and drops what it can. Empty if the load is too
     * small, or a table is in use.
     *
     * @param records how many each existing table will get, at most
     */
    static Optional<BulkLoad> begin(
            Sql sql, Map<TableMapping, Long> records, TriggerSuspension triggers, Report report) {
        TargetTables tables = TargetTables.read(sql, Map.of());
        Map<TableName, TableMapping> loaded = new TreeMap<>();
        long total = 0;
        for (Map.Entry<TableMapping, Long> entry : records.entrySet()) {
            TableName name = entry.getKey().target().name();
            long rows = entry.getValue();
            if (rows > RowWriter.bulkRows() / 50 && isOwnHeap(tables, name)) {
                triggers.bypassRowSecurity(name);
                if (hasAtMost(sql, entry.getKey(), Math.max(FEW_ROWS, rows / 10))) {
                    loaded.put(name, entry.getKey());
                    total += rows;
                }
            }
        }
        if (total < RowWriter.bulkRows()) {
            return Optional.empty();
        }
        boolean stagesAllRows = records.keySet().stream().anyMatch(each -> mayKeepRows(tables, each, triggers));
        BulkLoad load = new BulkLoad(tables, loaded, total, stagesAllRows);
        if (stagesAllRows) {
            return Optional.of(load);
        }
        triggers.disable(tables, loaded.keySet(), line -> {});
        return load.trySetAside(report) ? Optional.of(load) : Optional.empty();
    }

    private static boolean mayKeepRows(TargetTables tables, TableMapping destination, TriggerSuspension triggers) {
        TableName name = destination.target().name();
        if (destination.keep() == null || tables.relations().find(name).isEmpty()) {
            return false;
        }
        triggers.bypassRowSecurity(name);
        return SUBQUERY.matcher(destination.keep()).find() || !hasAtMost(tables.sql(), destination, 0);
    }

    /**
     * Whether every row goes through a staging table, and nothing is dropped before {@link #tryAround}. What belongs to
     * kept rows is found by following the foreign keys, with all rows staged.
     */
    boolean stagesAllRows() {
        return stagesAllRows;
    }

    /** Where it {@link #stagesAllRows}: drops what it can, writes, and builds it again. If this returns false, nothing has changed. */
    boolean tryAround(Runnable write, Report report) {
        AtomicBoolean begun = new AtomicBoolean();
        Optional<Sql.Failed> failed = sql.tryWithSavepoint(() -> {
            begun.set(trySetAside(report));
            if (begun.get()) {
                finish(write, new WriteCounts(), report);
            }
        });
        if (failed.isPresent()) {
            report.line("The bulk load was rolled back, because "
                    + BulkLoadAbandoned.reasonFor(failed.get()).orElseThrow(failed::get) + ".");
        }
        return begun.get() && failed.isEmpty();
    }

    private boolean trySetAside(Report report) {
        Optional<Sql.Failed> failed = sql.tryWithSavepoint(this::setAside);
        report.line(failed.map(reason -> "No bulk load for " + Wording.list(loaded.keySet()) + ": "
                        + Connections.serverMessage(reason.reason()) + ". Row by row takes several times as long.")
                .orElseGet(() -> "Bulk load: indexes and foreign keys are built after the rows, so readers of "
                        + Wording.list(locked) + " wait until the commit."));
        return failed.isEmpty();
    }

    private static boolean isOwnHeap(TargetTables tables, TableName name) {
        String others = "SELECT FROM pg_class WHERE oid = ANY (%s) AND NOT pg_has_role(relowner, 'USAGE')";
        return tables.relations()
                        .find(name)
                        .filter(tables.relations()::isOrdinary)
                        .isPresent()
                && !tables.sql().exists(others.formatted(Relations.oids(tables.withPartitions(List.of(name)))));
    }

    /** Reading ctid keeps the planner from scanning an index, which may visit the table's pages at random. */
    static boolean hasAtMost(Sql sql, TableMapping destination, long rows) {
        String count = "SELECT count(ctid) FROM (SELECT ctid FROM %s LIMIT %s) first_rows";
        return sql.about(destination.target().name())
                        .number(count.formatted(Relations.ownRows(destination.target()), rows + 1))
                <= rows;
    }

    private void setAside() {
        lock(loaded.keySet());
        List<Relations.Relation> relations = tables.withPartitions(loaded.keySet());
        List<ForeignKeyDefinition> keys = ForeignKeyDefinition.read(sql, relations);
        List<ForeignKeyDefinition> staying =
                keys.stream().filter(key -> !isDroppable(key)).toList();
        loaded.forEach((name, destination) -> {
            // A foreign key that stays would check each row before its parent is there.
            if (!stagesAllRows
                    && staying.stream().noneMatch(key -> isOn(key, Set.of(name)))
                    && DirectCopy.isPossible(tables, destination)) {
                direct.put(name, new DirectCopy(sql.about(name), destination, direct.size()));
            }
        });
        IndexDefinition.read(sql, relations).stream()
                .filter(index -> index.isDroppable() && staying.stream().noneMatch(index::supports))
                .filter(index -> direct.containsKey(tables.rootOf(index.table())) || !isOnKey(index))
                .forEach(indexes::add);
        keys.stream()
                .filter(key -> !staying.contains(key))
                .filter(key -> isOn(key, loaded.keySet()) || indexes.stream().anyMatch(index -> index.supports(key)))
                .forEach(foreignKeys::add);
        lock(foreignKeys.stream()
                .flatMap(key -> key.tables().mapToObj(tables::rootOf))
                .toList());
        foreignKeys.forEach(key -> key.drop(sql));
        indexes.forEach(index -> index.drop(sql));
    }

    private boolean isDroppable(ForeignKeyDefinition key) {
        Relations relations = tables.relations();
        return key.isDroppable()
                && key.tables()
                        .allMatch(oid -> relations
                                .find(oid)
                                .filter(relations::isOrdinary)
                                .isPresent());
    }

    private boolean isOn(ForeignKeyDefinition key, Set<TableName> names) {
        return tables.relations().find(key.child()).isPresent() && names.contains(tables.rootOf(key.child()));
    }

    /** Whether staged rows may need it to find the table's. */
    private boolean isOnKey(IndexDefinition index) {
        TableMapping destination = loaded.get(tables.rootOf(index.table()));
        return destination != null
                && index.beginsWithOneOf(
                        destination.keyColumns().stream().map(Column::name).toList());
    }

    private void lock(Collection<TableName> names) {
        List<TableName> more = names.stream().filter(locked::add).toList();
        if (!more.isEmpty()) {
            String list = Sql.join(tables.relations().named(more), Relations.Relation::ownRows);
            sql.run("DO " + Sql.literal(LOCK.formatted(list)));
        }
    }

    Optional<DirectCopy> directCopy(TableName table) {
        return Optional.ofNullable(direct.get(table));
    }

    /**
     * Builds everything again.
     *
     * @param applyStaged runs once the rows can be found by their keys, and before other values must be unique
     */
    void finish(Runnable applyStaged, WriteCounts totals, Report report) {
        direct.forEach((table, copy) -> {
            if (copy.copied() > 0) {
                totals.inserted(table, copy.copied());
            }
            sql.run("DROP TABLE " + copy.earlierRows());
        });
        long step = rows / Math.max(1, indexes.size() + foreignKeys.size());
        String phase = foreignKeys.isEmpty() ? "Indexing" : "Indexing and validating";
        try (Report.Progress progress = report.progress(phase, rows)) {
            Runnable advance = () -> progress.advance(step);
            createIndexes(true, advance);
            applyStaged.run();
            createIndexes(false, advance);
            for (ForeignKeyDefinition key : foreignKeys) {
                key.add(sql.about(tables.rootOf(key.child())));
                advance.run();
            }
        }
        List<Relations.Relation> relations = tables.withPartitions(loaded.keySet());
        if (!Set.copyOf(IndexDefinition.read(sql, relations)).containsAll(indexes)
                || !Set.copyOf(ForeignKeyDefinition.read(sql, relations)).containsAll(foreignKeys)) {
            throw new BulkLoadAbandoned("an index or foreign key would not have been exactly as before");
        }
    }

    private void createIndexes(boolean onKey, Runnable advance) {
        for (IndexDefinition index : indexes) {
            if (isOnKey(index) == onKey) {
                index.create(sql.about("the index " + index.name()));
                advance.run();
            }
        }
    }

    /** One that {@link #stagesAllRows} rolls back its own failed statements, so those are no reason. */
    Optional<String> reasonToStartOver(Throwable failure) {
        return stagesAllRows && ExceptionUtils.indexOfType(failure, BulkLoadAbandoned.class) < 0
                ? Optional.empty()
                : BulkLoadAbandoned.reasonFor(failure);
    }
}
