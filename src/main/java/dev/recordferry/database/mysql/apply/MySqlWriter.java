package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.model.Column;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Stages rows in temporary tables of the import's connection, except those that {@link ShadowTableLoader} loads
 * directly.
 */
public final class MySqlWriter implements RowWriter {
    private final Connections connections;
    private final ImportSession bench;
    private final ShadowTableLoader hidden;
    private final boolean mariaDb;
    private final boolean stream;
    private final Map<TableName, StagingTable> stages = new TreeMap<>();

    public MySqlWriter(Connections connections, ImportSession bench, ShadowTableLoader hidden) {
        this.connections = connections;
        this.bench = bench;
        this.hidden = hidden;
        this.mariaDb = connections.mariaDb(bench.sql());
        this.stream = BulkLoader.canStream(bench.sql());
    }

    @Override
    public void stage(TableMapping destination, Operation operation, List<byte[]> lines) {
        TableName name = destination.target().name();
        if (hidden.inBulk(name)) {
            Map<String, String> columns = new LinkedHashMap<>();
            destination.columns().forEach((source, column) -> {
                if (column.generated() == null) {
                    columns.put(source, column.name());
                }
            });
            BulkLoader.Route route = new BulkLoader.Route(destination, operation, hidden.storedAs(name), columns);
BulkLoader loader = new BulkLoader(route, bench.blockers(), mariaDb);
            if (operation != Operation.DELETE) {
                hidden.load(name, aside -> loader.load(aside, stream, lines));
            }
            return;
        }
        synchronized (this) {
            StagingTable stage = stageOf(destination);
            if (!lines.isEmpty()) {
                new BulkLoader(stage.route(operation), bench.blockers(), mariaDb).load(bench.sql(), stream, lines);
            }
        }
    }

    @Override
    public synchronized void stageClearing(TableMapping destination) {
        if (!hidden.inBulk(destination.target().name())) {
            stageOf(destination).clear();
        }
    }

    @Override
    public synchronized Map<TableName, Counts> apply(boolean sourceWins, Report report) {
        WriteCounts tally = new WriteCounts();
        hidden.finishLoading(bench.blockers(), tally);
        new ChangeApplier(bench, stages, tally, sourceWins).run();
        forget();
        return tally.counts();
    }

    @Override
    public synchronized boolean hasRows(Table target) {
        return bench.sql().exists("SELECT 1 FROM " + bench.tables().stored(target.name()));
    }

    /** Uses a connection of its own, since a streaming result occupies one. No row has been written by then. */
    @Override
    public LineReader keys(TableMapping destination) {
        TargetTable place = bench.tables().place(destination.target().name());
        ValueCodec values = new ValueCodec(place.name(), destination.keyColumns());
        String query = "SELECT " + values.select(place.alias() + ".") + " FROM " + place.from() + " WHERE NOT "
                + new StagingTable(destination, place, bench.temps()).kept();
        Sql aside = connections.open(connections::failed);
        try {
            aside.beginStreaming();
            ResultSet rows = aside.with(open -> {
                Statement statement = open.createStatement();
                statement.setEscapeProcessing(false);
                statement.setFetchSize(open.isWrapperFor(org.mariadb.jdbc.Connection.class) ? 4096 : Integer.MIN_VALUE);
                return statement.executeQuery(query);
            });
            // In a new key column all old rows have the same value, which must be named once.
            AtomicReference<byte[]> last = new AtomicReference<>();
            return LineReader.of(
                            () -> aside.with(open -> rows.next()) ? aside.with(open -> values.line(rows)) : null,
                            aside::close)
                    .filter(key -> !Arrays.equals(key, last.getAndSet(key)));
        } catch (FerryException e) {
            aside.close();
            throw e;
        }
    }

    @Override
    public synchronized List<Optional<byte[]>> current(TableMapping destination, List<byte[]> keys) {
        TargetTable place = bench.tables().place(destination.target().name());
        ValueCodec values = new ValueCodec(place.name(), place.table().columns());
        List<String> fields =
                place.fields(destination.keyColumns().stream().map(Column::name).toList());
        if (fields.isEmpty() || hidden.inBulk(place.name())) { return Collections.nCopies(keys.size(), Optional.empty()); }
String select = "SELECT " + values.select("") + " FROM " + place.from() + " WHERE ";
return keys.stream().map(key -> select + RowConditions.equal(fields, literals(destination, key)) + " LIMIT 1")
.map(query -> bench.sql().list(query, values::line).stream().findFirst()).toList();
    }

    public synchronized void forget() {
        stages.clear();
        bench.blockers().drain();
        bench.temps().dropAll();
    }

    private List<String> literals(TableMapping destination, byte[] key) {
        List<@Nullable String> parts = Lines.split(key);
        List<String> literals = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            Column column = destination.keyColumns().get(i);
            String part = parts.get(i);
            ValueCoercion fit =
                    new ValueCoercion(destination.source().keyColumns().get(i).type(), column.type(), !mariaDb);
            literals.add(ValueCodec.literal(column, part == null ? null : fit.spell(part)));
        }
        return literals;
    }

    private StagingTable stageOf(TableMapping destination) {
        return stages.computeIfAbsent(
                destination.target().name(),
                name -> new StagingTable(destination, bench.tables().place(name), bench.temps()));
    }
}
