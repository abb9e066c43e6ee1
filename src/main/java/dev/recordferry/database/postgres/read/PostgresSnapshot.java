package dev.recordferry.database.postgres.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.KeyLookup;
import dev.recordferry.database.Sampler;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.database.jdbc.JdbcSession;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForcedRowSecurity;
import dev.recordferry.database.postgres.catalog.PostgresSequences;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.Relations.Relation;
import dev.recordferry.database.postgres.catalog.ServerState;
import dev.recordferry.database.postgres.catalog.TableCatalog;
import dev.recordferry.database.postgres.catalog.TypeCatalog;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.connection.CopyReader;
import dev.recordferry.database.postgres.objects.ObjectCatalog;
import dev.recordferry.database.postgres.virtual.VirtualTableReader;
import dev.recordferry.database.read.SelectList;
import dev.recordferry.database.read.SnapshotErrors;
import dev.recordferry.database.versions.RowVersions;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.catalog.TableOutline;
import dev.recordferry.model.catalog.UserType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One snapshot, shared by as many connections as there are readers.
 *
 * <p>Under a snapshot, a table that is truncated or rewritten reads as empty. So all tables are locked before the
 * snapshot is taken, and the first connection holds those locks to the end.
 */
public final class PostgresSnapshot implements Snapshot {
    /** Enough to count 200,000 key ranges. With the default of 4 MB, the server would write most rows to temporary files. */
    private static final String RAISE_WORK_MEM =
            "SELECT set_config('work_mem', '32MB', false) WHERE pg_size_bytes(current_setting('work_mem')) < pg_size_bytes('32MB')";

    private final Connections connections;
    private final MigrationWatch watch;
    private final Queue<Sql> idle = new ConcurrentLinkedQueue<>();
    private final Sql first;
    private final Relations relations;
    private final List<Relation> tables;
    private final String exported;
    private final ServerState state;
    private final TableSlicer slicer;
    private final ReadErrors errors;
    private final SnapshotTransactions transactions;
    private final Catalog catalog;
    private final VirtualTableReader virtual;

    /** A target's tables whose policies apply even to their owner. They are locked only while they are read. */
    private final Set<TableName> forced;

    private PostgresSnapshot(
            Connections connections,
            MigrationWatch watch,
            Function<List<TableListing>, Set<TableName>> choose,
            boolean ofTarget) {
        this.connections = connections;
        this.watch = watch;
        errors = new ReadErrors(connections, watch);
        first = connect();
        Relations before = Relations.read(first);
        Set<TableName> chosen = choose.apply(before.listings());
        forced = ofTarget ? Set.copyOf(ForcedRowSecurity.tables(first)) : Set.of();
        List<Relation> toLock = chosen.stream()
                .filter(table -> !forced.contains(table))
                .sorted()
                .map(before::get)
                .toList();
        ReadAccessCheck.require(first, toLock, connections);
        first.run("SET lock_timeout = '1min'; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        if (!toLock.isEmpty()) {
            first.run("LOCK TABLE " + Sql.join(toLock, Relation::ownRows) + " IN ACCESS SHARE MODE");
        }
        String export =
                "SELECT pg_export_snapshot(), current_setting('server_version_num')::int / 10000, pg_current_snapshot()";
        List<String> fields = JdbcSession.row(first, export);
        exported = fields.get(0);
        transactions = SnapshotTransactions.parse(fields.get(2));
        state = new ServerState(first);
        relations = Relations.read(first);
        slicer = new TableSlicer(relations, Integer.parseInt(fields.get(1)), forced);
        if (!choose.apply(relations.listings()).equals(chosen)) {
            throw SnapshotErrors.tablesChanged();
        }
        tables = chosen.stream().sorted().map(relations::get).toList();
        catalog = new Catalog(
                Connections.ENGINE,
                new TableCatalog(first, relations).read(tables),
                TypeCatalog.neededBy(first, relations.withPartitions(tables)),
                new PostgresSequences(first).usedBy(tables));
        virtual = new VirtualTableReader(first, relations);
        idle.add(first);
    }

    public static PostgresSnapshot open(Connections connections, Function<List<TableListing>, Set<TableName>> choose) {
        return open(connections, choose, false);
    }

    public static PostgresSnapshot open(
            Connections connections, Function<List<TableListing>, Set<TableName>> choose, boolean ofTarget) {
        MigrationWatch watch = new MigrationWatch(connections);
        try {
            return new PostgresSnapshot(connections, watch, choose, ofTarget);
        } catch (RuntimeException e) {
            watch.close();
            throw e;
        }
    }

    @Override
    public String identity() {
        return state.identity();
    }

    @Override
    public ServerIdentity serverIdentity() {
        return state.serverIdentity();
    }

    @Override
    public Optional<Instant> asOf(Instant begun) {
        return Optional.of(requireNonNullElse(state.replayedUntil(), begun));
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public Optional<TableOutline> outline(TableName table) {
        return Optional.of(relations.outline(first, table));
    }

    @Override
    public List<UserType> typesOfTables() {
        return TypeCatalog.usedBy(first, relations.withPartitions(tables));
    }

    @Override
    public SchemaObjects objects() {
        return ObjectCatalog.read(first).objects();
    }

    @Override
    public SchemaObjects objects(SchemaObjects previous) {
        return ObjectCatalog.read(first, table -> catalog.table(table).isPresent(), previous)
                .objects();
    }

    @Override
    public VirtualTables virtualTables(VirtualTables.Scope scope) {
        return virtual.select(scope);
    }

    @Override
    public void extendVirtualTables(Function<Table, LineReader> rows) {
        virtual.extend(rows);
    }

    @Override
    public void requireLargeObjectsReadable(Predicate<byte[]> exportedBefore) {
        virtual.requireStillReadable(exportedBefore);
    }

    @Override
    public List<Slice> slices(Table table, @Nullable String where, List<String> conditions) {
        if (VirtualTables.isVirtual(table.name())) {
            String rows = virtual.rows(table, where);
            return List.of(new Slice(0, () -> copy(table, "SELECT " + SelectList.of(table) + " FROM " + rows, rows)));
        }
        List<TableSlicer.Rows> parts = slicer.divide(table, where);
        long estimate = slicer.leaves(table).stream().mapToLong(Relation::rows).sum() / parts.size();
        String select = "SELECT " + SelectList.of(table) + SelectList.conditionFlags(conditions) + " FROM ";
        return parts.stream()
                .map(TableSlicer.Rows::from)
                .map(from -> new Slice(estimate, () -> copy(table, select + from, from)))
                .toList();
    }

    @Override
    public Optional<RowVersions> rowVersions() {
        return XminFilter.of(this);
    }

    /** A few rows of integers, through a connection that no reader is using. */
    List<long[]> numbers(Table table, String query, String from) {
        List<long[]> rows = new ArrayList<>();
        copy(table, query, from)
                .forEach(line -> rows.add(Lines.split(line).stream()
                        .mapToLong(value -> Long.parseLong(requireNonNull(value)))
                        .toArray()));
        return rows;
    }

    /** One index lookup for each key. With a plain join, each batch of keys might scan the whole table. */
    @Override
    public LineReader fetch(Table table, List<byte[]> keys) {
        List<Column> key = table.keyColumns();
        List<List<@Nullable String>> values = keys.stream().map(Lines::split).toList();
        String wanted =
                Sql.join(key.size(), i -> textArray(values.stream().map(ofKey -> requireNonNull(ofKey.get(i)))));
        String names = Sql.join(key.size(), i -> "recordferry_" + i);
        String equal = Sql.allOf(
                key.size(),
                i -> Sql.quote(key.get(i).name()) + " = CAST(recordferry_" + i + " AS "
                        + key.get(i).type().sql() + ")");
        String from = relations.get(table.name()).ownRows();
        return copy(
                table,
                "SELECT found.* FROM unnest(" + wanted + ") wanted (" + names + "), LATERAL (SELECT "
                        + SelectList.of(table) + " FROM "
                        + from + " WHERE " + equal + " OFFSET 0) found",
                from);
    }

    private static String textArray(Stream<String> values) {
        Stream<String> escaped = values.map(value -> value.replace("\\", "\\\\").replace("\"", "\\\""));
        return Sql.literal(escaped.collect(joining("\",\"", "{\"", "\"}"))) + "::text[]";
    }

    @Override
    public KeyLookup keyLookup() {
        return new PostgresKeyLookup(this);
    }

    /** The sampler gets its own connection, since it sets a statement timeout. */
    @Override
    public Sampler sampler(Duration timeLimit) {
        Sql sql = importSnapshot();
        return new PostgresSampler(this, sql, new PostgresValidationSession(sql, timeLimit));
    }

    TableSlicer slicer() {
        return slicer;
    }

    ReadErrors errors() {
        return errors;
    }

    public Relations relations() {
        return relations;
    }

    public SnapshotTransactions transactions() {
        return transactions;
    }

    /** For queries of the catalog under this snapshot, while no reader is open. */
    public Sql sql() {
        return first;
    }

    /** Attaching a partition does not wait for readers, and its rows then appear in the snapshot. */
    @Override
    public void verifyConsistent() {
        List<Relation> partitioned =
                tables.stream().filter(table -> table.kind() == 'p').toList();
        long now = first.number(
                "SELECT count(*) FROM unnest(" + Relations.oids(partitioned) + ") root, pg_partition_tree(root)");
        if (now != relations.withPartitions(partitioned).size()) {
            throw new SnapshotLostException("A partition was attached or detached while its table was read.", null);
        }
    }

    @Override
    public void close() {
        watch.close();
    }

    /** @param from what follows FROM in a query for these rows, or for more */
    LineReader copy(Table table, String query, String from) {
        if (forced.contains(table.name())) {
            return copyDespitePolicies(table.name(), query);
        }
        Sql sql = requireNonNullElseGet(idle.poll(), this::importSnapshot);
        return new CopyReader(sql, query, e -> errors.explainCopy(e, table, from), () -> idle.add(sql));
    }

    /** The same for a query that counts rows in many groups. */
    LineReader copyGroups(Table table, String query, String from) {
        Sql sql = requireNonNullElseGet(idle.poll(), this::importSnapshot);
        return new CopyReader(sql, query, e -> errors.explainGrouping(e, table, from), () -> idle.add(sql));
    }

    /** In a transaction that is never committed. The table's other readers wait until it ends. */
    private LineReader copyDespitePolicies(TableName table, String query) {
        Sql sql = connections.open(e -> errors.explain(e, table));
        return sql.closeOnFailure(() -> {
            sql.run(Connections.EXTENSIONS_ON_PATH);
            sql.run("SET lock_timeout = '1min'; BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT "
                    + Sql.literal(exported));
            ForcedRowSecurity.lift(sql, table);
            return new CopyReader(sql, query, e -> errors.explain(e, table), sql::close);
        });
    }

    /** A new connection under this snapshot. */
    private Sql importSnapshot() {
        Sql sql = connect();
        sql.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT " + Sql.literal(exported));
        return sql;
    }

    private Sql connect() {
        Sql sql = watch.add(connections.open(e -> errors.explain(e, null)));
        sql.run(RAISE_WORK_MEM + "; " + Connections.EXTENSIONS_ON_PATH);
        return sql;
    }
}
