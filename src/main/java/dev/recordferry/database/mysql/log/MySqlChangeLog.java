package dev.recordferry.database.mysql.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.NamedLocks;
import dev.recordferry.database.mysql.read.BinlogPosition;
import dev.recordferry.database.mysql.read.BinlogStatus;
import dev.recordferry.database.mysql.read.MySqlSnapshot;
import dev.recordferry.database.mysql.read.SnapshotBinlogPosition;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Digest;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableListing;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The row binlog. The server keeps nothing for a reader: the position lives in the bucket alone. */
public final class MySqlChangeLog implements ChangeLog {
    private static final String NAME = "binlog";
    private static final Set<Integer> DENIED = Set.of(1045, 1227);

    private final Connections connections;
    private final Sql sql;
    private final BinlogStatus binlog;
    private final String reader;
    private BinlogPosition.@Nullable Saved from;
    private Set<TableName> marked = Set.of();

    /** Only on MySQL. MariaDB tells where in the binlog a snapshot stands. */
    private @Nullable SnapshotBinlogPosition seen;

    private MySqlChangeLog(Connections connections, Sql sql, String reader) {
        this.reader = reader;
        this.connections = connections;
        this.sql = sql;
        this.binlog = new BinlogStatus(sql, connections);
    }

    public static MySqlChangeLog open(Connections connections, String reader) {
        return new MySqlChangeLog(connections, connections.open(connections::failed), reader);
    }

    @Override
    public void lock(Report report) {
        String stream = sql.texts("SELECT DATABASE()").get(0) + "\n"
                + reader.lines().findFirst().orElse("");
        NamedLocks.take(
                sql,
                "recordferry_log_" + Digest.of(stream),
                "another exporter of this stream",
                connections.describe(),
                report);
    }

    @Override
    public void prepare(
            @Nullable Position last,
            Function<List<TableListing>, Set<TableName>> choose,
            Map<TableName, String> marks,
            Report report) {
        from = require(last);
        marked = last == null ? Set.of() : marks.keySet();
        seen = connections.mariaDb(sql) ? null : new SnapshotBinlogPosition(binlog.settled(), binlog.committedGtids());
    }

    @Override
    public Map<TableName, Coverage> coverage(Snapshot snapshot, List<Table> tables, Map<TableName, String> marks) {
        MySqlSnapshot taken = (MySqlSnapshot) snapshot;
        Optional<String> gaps = binlog.gaps();
        UnloggedCascades cascades = cascades(taken, tables);
        Map<TableName, Coverage> words = new HashMap<>();
        for (Table table : tables) {
            TableName name = table.name();
            Table own = taken.own(name).table();
            // Statements that change a definition are logged too, unless their session has turned logging off.
            String mark = Digest.of(own.toString());
            String doubt = gaps.orElse(null);
            if (!taken.transactional(name)) {
                doubt = "it is not transactional";
            } else if (RowImages.cells(own, table.key()).isEmpty()) {
                doubt = "its key has a type that is not read from the binlog";
            } else if (cascades.blind(name)) {
                doubt = "changes cascade to it from a table that is hidden or in another database";
            }
            words.put(
                    name,
                    doubt != null
                            ? Coverage.scanReason(doubt)
                            : new Coverage(
                                    mark,
                                    mark.equals(marks.getOrDefault(name, mark)) ? null : "its definition has changed"));
        }
        return words;
    }

    @Override
    public Position read(Snapshot snapshot, Map<Table, ? extends KeySink> sinks) {
        MySqlSnapshot taken = (MySqlSnapshot) snapshot;
        Map<Table, KeySink> followed = new HashMap<>();
        sinks.forEach((table, sink) -> {
            if (marked.contains(table.name())) {
                followed.put(taken.own(table.name()).table().withKey(table.key()), sink);
            } else {
                sink.giveUp();
            }
        });
        boolean ignoresCase = sql.number("SELECT @@lower_case_table_names") != 0;
        BinlogChanges changes = new BinlogChanges(
                sql.texts("SELECT DATABASE()").get(0),
                name -> ignoresCase ? name.toLowerCase(Locale.ROOT) : name,
                cascades(taken, followed.keySet()),
                followed);
        SnapshotBinlogPosition unsure = seen;
        BinlogPosition end = unsure == null ? placeOf(taken) : binlog.end();
        BinlogPosition start = from != null ? from.place() : unsure == null ? end : unsure.settled();
        BinlogPosition.Saved reached = stream(from, start, end, (at, event) -> {
            changes.accept(event);
            if (unsure != null) {
                unsure.accept(at, event);
            }
        });
        return new Position(
                NAME, (unsure == null ? reached : unsure.firstUnsure().orElse(reached)).toString());
    }

    @Override
    public void advance(Position position) {}

    @Override
    public void check(@Nullable Position last, List<Table> tables, Report report) {
        BinlogPosition.Saved saved = require(last);
        BinlogPosition place = saved == null ? binlog.end() : saved.place();
        stream(saved, place, place, (at, event) -> {});
        if (!connections.mariaDb(sql) && !binlog.hasMySqlGtids()) {
            report.line(
                    "Without gtid_mode=ON on the server, a run that finds no pause between commits is read again by the next.");
        }
    }

    @Override
    public boolean release(@Nullable Position last) {
        return false;
    }

    @Override
    public void keep() {}

    @Override
    public void close() {
        sql.close();
    }

    private BinlogPosition.@Nullable Saved require(@Nullable Position last) {
        binlog.requireRows();
        return last == null
                ? null
                : BinlogPosition.Saved.parse(last.at())
                        .filter(saved -> binlog.holds(saved.place()))
                        .orElseThrow(() -> binlog.gone(last.at()));
    }

    /** @param saved the start as an earlier run saved it, if one did */
    private BinlogPosition.Saved stream(
            BinlogPosition.@Nullable Saved saved,
            BinlogPosition start,
            BinlogPosition end,
            BinlogStream.Listener listener) {
        try {
            return BinlogStream.read(connections.configuration(), start, end, (at, event) -> {
                if (saved != null && at.place().file().equals(start.file()) && at.begun() != saved.begun()) {
                    throw binlog.gone(saved.toString());
                }
                listener.accept(at, event);
            });
        } catch (IOException e) {
            int code = e instanceof ServerException refusal ? refusal.getErrorCode() : 0;
            if (DENIED.contains(code)) {
                throw binlog.notGranted(e);
            }
            throw new FerryException(
                    "Cannot read the binlog of " + connections.describe() + " from " + start.file() + ": "
                            + requireNonNullElse(e.getMessage(), "the connection ended")
                            + ". Run the command again; if that fails too, export once with capture=scan.",
                    e);
        }
    }

    private static BinlogPosition placeOf(MySqlSnapshot snapshot) {
        Map<String, String> status = snapshot
                .sql()
                .list(
                        "SHOW STATUS LIKE 'binlog_snapshot%'",
                        row -> Map.entry(row.getString(1).toLowerCase(Locale.ROOT), row.getString(2)))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        return new BinlogPosition(
                requireNonNull(status.get("binlog_snapshot_file")),
                Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))));
    }

    private UnloggedCascades cascades(MySqlSnapshot snapshot, Collection<Table> tables) {
        Catalog chosen = snapshot.catalog();
        return new UnloggedCascades(
                tables.stream().map(table -> snapshot.own(table.name()).table()).toList(),
                parent -> chosen.table(parent).or(() -> outside(parent)));
    }

    private Optional<Table> outside(TableName parent) {
        try {
            return parent.schema().isEmpty()
                    ? Optional.of(new TableCatalog(sql).read(parent).table())
                    : Optional.empty();
        } catch (FerryException hiddenOrGone) {
            return Optional.empty();
        }
    }
}
