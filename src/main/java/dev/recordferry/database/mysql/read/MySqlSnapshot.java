package dev.recordferry.database.mysql.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.KeyLookup;
import dev.recordferry.database.Sampler;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.DataTypes;
import dev.recordferry.database.mysql.catalog.ServerState;
import dev.recordferry.database.mysql.catalog.TableAttributes;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.catalog.TableCatalog.TableInfo;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.objects.ObjectCatalog;
import dev.recordferry.database.mysql.objects.SequenceCatalog;
import dev.recordferry.database.read.SelectList;
import dev.recordferry.database.read.SnapshotErrors;
import dev.recordferry.model.Column;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.catalog.Sequence;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.catalog.TableOutline;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One transaction with a consistent snapshot.
 *
 * <p>A table that is truncated, rebuilt or swapped after a snapshot began is not the table that the snapshot saw. So a
 * second connection takes all metadata locks before the snapshot, and holds them until this one has taken them itself.
 */
public final class MySqlSnapshot implements Snapshot {
    private static final Set<Integer> DATABASE_DENIED_OR_TABLE_MISSING = Set.of(1044, 1049, 1146);

    private static final int KEYS_PER_QUERY = 500;

    /** Errors whose messages quote parts of the statement, and never a value. */
    private static final Set<Integer> WITHOUT_VALUES = Set.of(
            1044, 1052, 1054, 1064, 1111, 1142, 1143, 1146, 1153, 1241, 1242, 1267, 1305, 1317, 1370, 1582, 1792);

    private final Connections connections;
    private final Sql sql;
    private final SharedConnection shared;
    private final MigrationWatch watch;
    private final Map<TableName, TableInfo> found = new TreeMap<>();
    private final Set<String> transactional;
    private final Map<String, Long> estimates = new HashMap<>();
    private final List<Sequence> sequences;
    private final ServerState state;

    private MySqlSnapshot(
            Connections connections, Sql sql, Sql guard, Function<List<TableListing>, Set<TableName>> choose) {
        this.connections = connections;
        this.sql = sql;
        this.shared = new SharedConnection(sql);
        this.watch = new MigrationWatch(guard, new CountDownLatch(1));
        TableCatalog catalog = new TableCatalog(sql);
        Supplier<List<TableName>> chosen = () ->
                choose.apply(catalog.names().stream().map(TableListing::of).toList()).stream()
                        .sorted()
                        .toList();
        List<TableName> tables = chosen.get();
        guard.run("SET lock_wait_timeout = 60");
        guard.run("START TRANSACTION READ ONLY");
        ReadAccessCheck.lockAll(guard, tables, connections);

        // If this connection has to wait, it is queued behind a migration that the guard blocks.
        sql.run("SET lock_wait_timeout = 1");
        sql.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        sql.run("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        tables.forEach(table -> MigrationWatch.lock(sql, table));
        if (!chosen.get().equals(tables)) {
            throw SnapshotErrors.tablesChanged();
        }
        tables.forEach(table -> found.put(table, catalog.read(table)));
        transactional = catalog.transactionalEngines();
        List<String> nonTransactional = tables.stream()
                .filter(table -> !transactional(table))
                .map(table -> table + " (" + definition(table).storage() + ")")
                .toList();
        ReadAccessCheck.requireTransactional(nonTransactional, connections);
        String query = "SELECT table_name, table_rows FROM information_schema.tables WHERE table_schema = DATABASE()";
        sql.forEach(query, row -> estimates.put(row.getString(1), row.getLong(2)));
        sequences = new SequenceCatalog(sql)
                .withCounters(found.values().stream()
                        .flatMap(table -> table.counter().stream())
                        .toList());
        state = new ServerState(sql);
        watch.start(tables, shared::abort);
    }

    public static MySqlSnapshot open(Connections connections, Function<List<TableListing>, Set<TableName>> choose) {
        Function<SQLException, FerryException> explain = e -> switch (e.getErrorCode()) {
            case 1205, 1213 -> SnapshotErrors.lockedByMigration(e);
            case 1146, 1412 ->
                new SnapshotLostException("A table was dropped, renamed or rebuilt as the snapshot was taken.", e);
            default -> connections.failed(e);
        };
        Sql sql = connections.open(explain, Map.of());
        Sql guard = sql.closeOnFailure(() -> connections.open(explain, Map.of()));
        return sql.closeOnFailure(() -> guard.closeOnFailure(() -> new MySqlSnapshot(connections, sql, guard, choose)));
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
        return state.lag().map(begun::minus);
    }

    @Override
    public Catalog catalog() {
        List<Table> tables = found.values().stream().map(TableInfo::table).toList();
        return new Catalog(Connections.ENGINE, tables, List.of(), sequences);
    }

    /** Also of a table in another database, whose foreign keys may lead back into this one. */
    @Override
    public Optional<TableOutline> outline(TableName table) {
        try {
            TableCatalog catalog = new TableCatalog(sql);
            return Optional.of(table)
                    .filter(name -> !name.schema().isEmpty() || catalog.names().contains(name))
                    .map(catalog::outline);
        } catch (Sql.Failed e) {
            int code = e.reason().getErrorCode();
            if (!ReadAccessCheck.DENIED.contains(code) && !DATABASE_DENIED_OR_TABLE_MISSING.contains(code)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    @Override
    public SchemaObjects objects() {
        return TableAttributes.before(ObjectCatalog.ofSource(sql, catalog().tables()), found.values());
    }

    @Override
    public List<Slice> slices(Table table, @Nullable String where, List<String> conditions) {
        // The conditions are repeated in WHERE, which refuses an aggregate. Among the fields, one would silently
        // collapse the table to one row.
        String filter = Stream.concat(
                        Stream.ofNullable(where), conditions.stream().map(condition -> "(" + condition + "\n) OR TRUE"))
                .map(condition -> " AND (" + condition + "\n)")
                .collect(joining("", " WHERE TRUE", ""));
        return List.of(
                new Slice(estimates.getOrDefault(table.name().name(), 0L), () -> read(table, conditions, filter)));
    }

    /** Uses short lists of keys, since for a long one the optimizer would choose a full scan. */
    @Override
    public LineReader fetch(Table table, List<byte[]> keys) {
        List<Column> key = definition(table.name()).table().withKey(table.key()).keyColumns();
        List<Supplier<LineReader>> queries = new ArrayList<>();
        for (int from = 0; from < keys.size(); from += KEYS_PER_QUERY) {
            List<byte[]> batch = keys.subList(from, Math.min(keys.size(), from + KEYS_PER_QUERY));
            queries.add(() -> read(table, List.of(), " WHERE " + anyOf(key, batch)));
        }
        return LineReader.concat(queries);
    }

    private static String anyOf(List<Column> key, List<byte[]> keys) {
        Stream<List<@Nullable String>> wanted = keys.stream().map(Lines::split);
        if (key.size() == 1) {
            return wanted.map(values -> ValueCodec.literal(key.get(0), values.get(0)))
                    .collect(joining(", ", Sql.quote(key.get(0).name()) + " IN (", ")"));
        }
        return wanted.map(values -> Sql.allOf(
                        key.size(),
                        i -> Sql.quote(key.get(i).name()) + " = " + ValueCodec.literal(key.get(i), values.get(i))))
                .collect(joining(" OR "));
    }

    @Override
    public KeyLookup keyLookup() {
        return new MySqlKeyLookup(this);
    }

    @Override
    public Sampler sampler(Duration timeLimit) {
        return new MySqlSampler(this, new MySqlValidationSession(sql, Connections.isMariaDb(sql)), timeLimit);
    }

    /** Runs a query while no reader is open. A failure is reported like a reader's, and aborts the snapshot. */
    void perform(TableName table, Sql.Action work) {
        sql.perform(connection -> {
            try {
                work.on(connection);
            } catch (SQLException e) {
                throw shared.abort(explain(sql.cause(e), table));
            }
        });
    }

    /** For queries under this snapshot, while no reader is open. */
    public Sql sql() {
        return sql;
    }

    public TableInfo definition(TableName table) {
        return requireNonNull(found.get(table));
    }

    public boolean transactional(TableName table) {
        return transactional.contains(definition(table).storage());
    }

    @Override
    public void close() {
        watch.close();
        shared.close();
    }

    private LineReader read(Table table, List<String> conditions, String where) {
        TableName name = table.name();
        Table stored = definition(name).table();
        List<Column> columns = new ArrayList<>(SelectList.columns(table, stored));
        String fields = new ValueCodec(table.name(), columns).select("") + SelectList.conditionFlags(conditions);
        if (!conditions.isEmpty()) {
            columns.add(Column.of("conditions", DataTypes.of("text")));
        }
        String query = "SELECT SQL_NO_CACHE " + fields + " FROM " + Sql.quote(name.name()) + where;
        return read(name, query, columns);
    }

    /** @param columns those that the query selects, through {@link ValueCodec#select(String)} */
    LineReader read(TableName table, String query, List<Column> columns) {
        return shared.read(query, new ValueCodec(table, columns), e -> explain(e, table));
    }

    private FerryException explain(SQLException e, TableName table) {
        int code = e.getErrorCode();
        if (code == 1412 || code == 1205 || code == 1213) {
            return new SnapshotLostException("A migration interrupted the reading of " + table, e);
        }
        if (WITHOUT_VALUES.contains(code) || Connections.isConnectionLost(e)) {
            return SnapshotErrors.whileReading(table, connections.failed(e));
        }
        // The cause is dropped too, since it has the same message.
        return new FerryException(
                "Reading the rows of " + table + " in " + connections.describe() + " failed with error " + code
                        + ", whose message may quote a value and is not shown",
                "Check its where and rows conditions, if it has any.");
    }
}
