package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.KeepRules;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.keep.OwnRows;
import dev.recordferry.database.mysql.apply.BulkLoader.LoadTarget;
import dev.recordferry.database.mysql.catalog.ForeignKeys;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.ddl.ImportSession;
import dev.recordferry.database.mysql.ddl.ShadowTableLoader;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.sql.ResultSet;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Stages rows in temporary tables of the import's connection, except those that a {@link ShadowTableLoader} or {@link DirectLoad} takes. */
public final class MySqlWriter implements RowWriter {
    /** A larger value is not read for a comparison, since it might not fit the heap. */
    private static final int LARGE_BYTES = 4 * 1024 * 1024;

    private final Connections connections;
    private final ImportSession session;
    private final ShadowTableLoader shadows;
    private final boolean mariaDb;
    private final boolean stream;
    private final Map<TableName, StagingTable> stages = new TreeMap<>();
    private final Map<TableName, DirectLoad> directLoads = new TreeMap<>();

    private volatile boolean loadsDirectly;
    private @Nullable KeepRules keepRules;
    private SourceOrphans orphans = SourceOrphans.NONE;

    public MySqlWriter(Connections connections, ImportSession session, ShadowTableLoader shadows) {
        this.connections = connections;
        this.session = session;
        this.shadows = shadows;
        this.mariaDb = Connections.isMariaDb(session.sql());
        this.stream = BulkLoader.canStream(session.sql());
    }

    @Override
    public synchronized void registerTable(TableMapping destination) {
        if (!shadows.isBulkLoaded(destination.target().name())) {
            stageOf(destination);
        }
    }

    @Override
    public void stage(TableMapping destination, Operation operation, List<byte[]> lines) {
        TableName name = destination.target().name();
        if (shadows.isBulkLoaded(name)) {
            BulkLoader loader = unstagedLoader(destination);
            if (operation != Operation.DELETE) {
                long bytes = lines.stream().mapToLong(line -> line.length + 1).sum();
                shadows.load(name, bytes, other -> loader.load(other, stream, lines));
            }
            return;
        }
        synchronized (this) {
            DirectLoad direct = operation == Operation.UPSERT ? directLoads.get(name) : null;
            List<byte[]> rest = direct == null
                    ? lines
                    : direct.insertNew(
                            lines, fresh -> unstagedLoader(destination).load(session.sql(), stream, fresh));
            if (direct == null || !rest.isEmpty()) {
                LoadTarget into = stageOf(destination).loadTarget(operation);
                new BulkLoader(into, session.violations(), mariaDb).load(session.sql(), stream, rest);
            }
        }
    }

    private BulkLoader unstagedLoader(TableMapping destination) {
        Map<String, String> columns = new LinkedHashMap<>();
        destination.columns().forEach((source, column) -> {
            if (column.generated() == null) {
                columns.put(source, column.name());
            }
        });
        String table = shadows.storedAs(destination.target().name());
        return new BulkLoader(
                new LoadTarget(destination, Operation.UPSERT, table, columns), session.violations(), mariaDb);
    }

    /** Kept rows are told from the source's by what is staged, so with any {@code keep} all rows are staged. */
    @Override
    public synchronized void allowBulkLoad(Map<TableMapping, Long> records, Report report) {
        if (keepRules != null
                || records.values().stream().mapToLong(Long::longValue).sum() < RowWriter.bulkRows()) {
            return;
        }
        records.forEach((destination, rows) -> {
            TableName name = destination.target().name();
            if (rows > 0 && !shadows.names().contains(name)) {
                DirectLoad.begin(session, destination, rows, () -> keys(destination))
                        .ifPresent(load -> directLoads.put(name, load));
            }
        });
        loadsDirectly = !directLoads.isEmpty();
    }

    @Override
    public Optional<String> bulkLoadFailure(Throwable failure) {
        boolean aboutRows = ExceptionUtils.getThrowableList(failure).stream()
                .anyMatch(cause -> cause instanceof DirectLoad.Abandoned
                        || cause instanceof ViolationsException
                        || (cause instanceof Sql.Failed failed && MySqlViolations.isDataError(failed)));
        return loadsDirectly && aboutRows ? Optional.of("some rows do not fit as they are") : Optional.empty();
    }

    @Override
    public synchronized void stageClearing(TableMapping destination) {
        TableName name = destination.target().name();
        if (!shadows.isBulkLoaded(name) && !directLoads.containsKey(name)) {
            stageOf(destination).clear();
        }
    }

    @Override
    public synchronized Map<TableName, Counts> apply(boolean sourceWins, Report report) {
        WriteCounts totals = new WriteCounts();
        session.violations().accept(orphans, report);
        orphans = SourceOrphans.NONE;
        shadows.finishLoading(session.violations(), totals);
        shadows.names().stream().filter(shadows::isBulkLoaded).forEach(session.tables()::invalidate);
        if (keepRules != null) {
            ApplyStatements statements = new ApplyStatements(session, new ArrayDeque<>());
            OwnRows.protect(session.sql(), new MySqlKeepDialect(session, stages, statements), keepRules, report);
        }
        new ChangeApplier(session, stages, totals, sourceWins).run();
        directLoads.values().forEach(load -> load.finish(totals));
        discard();
        return totals.counts();
    }

    @Override
    public synchronized void acceptOrphans(SourceOrphans accepted) {
        orphans = accepted;
    }

    @Override
    public synchronized void followKeptRows(KeepRules rules) {
        keepRules = rules;
    }

    @Override
    public synchronized long countRows(Table target) {
        return session.sql()
                .about(target.name())
                .number("SELECT COUNT(*) FROM " + session.tables().stored(target.name()));
    }

    @Override
    public synchronized boolean hasRows(Table target) {
        String stored = session.tables().stored(target.name());
        return session.sql().about(target.name()).exists("SELECT 1 FROM " + stored);
    }

    /** Uses a connection of its own, since a streaming result occupies one. It sees the rows from before this import. */
    @Override
    public LineReader keys(TableMapping destination) {
        TargetTable target = session.tables().get(destination.target().name());
        ValueCodec values = new ValueCodec(target.name(), destination.keyColumns());
        String query = "SELECT " + values.select(target.alias() + ".") + " FROM " + target.from() + " WHERE NOT "
                + new StagingTable(destination, target, session.temps()).kept();
        Sql other = connections.open().about(target.name());
        return other.closeOnFailure(() -> {
            other.beginStreaming();
            ResultSet rows =
                    other.with(open -> Connections.streaming(open, 4096).executeQuery(query));
            // In a new key column all old rows have the same value, which must be returned only once.
            AtomicReference<byte[]> last = new AtomicReference<>();
            return LineReader.of(
                            () -> other.with(open -> rows.next()) ? other.with(open -> values.line(rows)) : null,
                            other::close)
                    .filter(key -> !Arrays.equals(key, last.getAndSet(key)));
        });
    }

    /** On a connection of its own, like {@link #keys}. Orphans are found among staged rows, so their table needs all. */
    @Override
    public boolean readRows(TableMapping destination, Consumer<byte[]> each) {
        TargetTable target = session.tables().get(destination.target().name());
        List<Column> columns = List.copyOf(destination.columns().values());
        ValueCodec values = new ValueCodec(target.name(), columns);
        String anyLarge = columns.stream()
                .filter(Column::mayBeLarge)
                .map(column -> " OR LENGTH(" + target.field(column.name()) + ") > " + LARGE_BYTES)
                .collect(Collectors.joining("", "FALSE", ""));
        try (Sql other = connections.open().about(target.name())) {
            other.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            if (other.exists("SELECT 1 FROM " + target.from() + " WHERE " + anyLarge) || hasOrphans(other, target)) {
                return false;
            }
            String query = "SELECT " + values.select(target.alias() + ".") + " FROM " + target.from();
            other.beginStreaming();
            ResultSet rows = other.with(open -> Connections.streaming(open, 1).executeQuery(query));
            while (other.with(open -> rows.next())) {
                each.accept(other.with(open -> values.line(rows)));
            }
            return true;
        }
    }

    private boolean hasOrphans(Sql sql, TargetTable child) {
        return session.tables().foreignKeys().from(child.name()).stream()
                .map(key ->
                        ForeignKeys.orphans(key, session.tables().stored(key.parent()), child.fields(key.columns())))
                .anyMatch(orphans -> sql.exists("SELECT 1 FROM " + child.from() + orphans));
    }

    @Override
    public synchronized List<Optional<byte[]>> current(TableMapping destination, List<byte[]> keys) {
        TargetTable target = session.tables().get(destination.target().name());
        if (keys.isEmpty() || destination.keyColumns().isEmpty() || shadows.isBulkLoaded(target.name())) {
            return Collections.nCopies(keys.size(), Optional.empty());
        }
        return new RowLookup(destination, target, mariaDb).find(session.sql(), keys);
    }

    public synchronized void discard() {
        stages.clear();
        directLoads.clear();
        session.violations().drain();
        session.temps().dropAll();
    }

    private StagingTable stageOf(TableMapping destination) {
        return stages.computeIfAbsent(
                destination.target().name(),
                name -> new StagingTable(destination, session.tables().get(name), session.temps()));
    }
}
