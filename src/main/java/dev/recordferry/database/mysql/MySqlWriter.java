package dev.recordferry.database.mysql;

import dev.recordferry.database.Destination;
import dev.recordferry.database.Sql;
import dev.recordferry.database.Tally;
import dev.recordferry.database.Writer;
import dev.recordferry.model.Column;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Report;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Stages rows in temporary tables of the import's connection, but for those that {@link HiddenTables} loads directly. */
final class MySqlWriter implements Writer {
    private final Connections connections;
    private final Workbench bench;
    private final HiddenTables hidden;
    private final boolean mariaDb;
    private final boolean stream;
    private final Map<TableName, Stage> stages = new TreeMap<>();

    MySqlWriter(Connections connections, Workbench bench, HiddenTables hidden) {
        this.connections = connections;
        this.bench = bench;
        this.hidden = hidden;
        this.mariaDb = connections.mariaDb(bench.sql());
        this.stream = Loader.canStream(bench.sql());
    }

    @Override
    public void stage(Destination destination, Operation operation, List<byte[]> lines) {
        TableName name = destination.target().name();
        if (hidden.inBulk(name)) {
            Map<String, String> columns = new LinkedHashMap<>();
            destination.columns().forEach((source, column) -> {
                if (column.generated() == null) {
                    columns.put(source, column.name());
                }
            });
            Loader loader = new Loader(
                    new Loader.Route(destination, operation, hidden.storedAs(name), columns),
                    bench.blockers(),
                    mariaDb);
            if (operation != Operation.DELETE) {
                hidden.load(name, aside -> loader.load(aside, stream, lines));
            }
            return;
        }
        synchronized (this) {
            Stage stage = stageOf(destination);
            if (!lines.isEmpty()) {
                new Loader(stage.route(operation), bench.blockers(), mariaDb).load(bench.sql(), stream, lines);
            }
        }
    }

    @Override
    public synchronized void stageClearing(Destination destination) {
        if (!hidden.inBulk(destination.target().name())) {
            stageOf(destination).clear();
        }
    }

    @Override
    public synchronized Map<TableName, Counts> apply(boolean sourceWins, Report report) {
        Tally tally = new Tally();
        hidden.finishLoading(bench.blockers(), tally);
        new Application(bench, stages, tally, sourceWins).run();
        forget();
        return tally.counts();
    }

    @Override
    public synchronized boolean hasRows(Table target) {
        return bench.sql().exists("SELECT 1 FROM " + bench.tables().stored(target.name()));
    }

    /** On a connection of its own, which it takes up while it streams. No row has been written by then. */
    @Override
    public LineReader keys(Destination destination) {
        Place place = bench.tables().place(destination.target().name());
        Values values = new Values(place.name(), destination.keyColumns());
        String query = "SELECT " + values.select(place.alias() + ".") + " FROM " + place.from() + " WHERE NOT "
                + new Stage(destination, place, bench.temps()).kept();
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
    public synchronized List<Optional<byte[]>> current(Destination destination, List<byte[]> keys) {
        Place place = bench.tables().place(destination.target().name());
        Values values = new Values(place.name(), place.table().columns());
        List<String> fields =
                place.fields(destination.keyColumns().stream().map(Column::name).toList());
        return keys.stream()
                .map(key -> fields.isEmpty() || hidden.inBulk(place.name())
                        ? Optional.<byte[]>empty()
                        : bench
                                .sql()
                                .list(
                                        "SELECT " + values.select("") + " FROM " + place.from() + " WHERE "
                                                + Conditions.equal(fields, literals(destination, key)) + " LIMIT 1",
                                        values::line)
                                .stream()
                                .findFirst())
                .toList();
    }

    synchronized void forget() {
        stages.clear();
        bench.blockers().forget();
        bench.temps().dropAll();
    }

    private List<String> literals(Destination destination, byte[] key) {
        List<@Nullable String> parts = Lines.split(key);
        List<String> literals = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            Column column = destination.keyColumns().get(i);
            String part = parts.get(i);
            Fit fit = new Fit(destination.source().keyColumns().get(i).type(), column.type(), !mariaDb);
            literals.add(Values.literal(column, part == null ? null : fit.spell(part)));
        }
        return literals;
    }

    private Stage stageOf(Destination destination) {
        return stages.computeIfAbsent(
                destination.target().name(),
                name -> new Stage(destination, bench.tables().place(name), bench.temps()));
    }
}
