package dev.recordferry.database.mysql.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.ServerState;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.Identifiers;
import dev.recordferry.database.mysql.connection.NamedLocks;
import dev.recordferry.database.mysql.log.BinlogPosition.Saved;
import dev.recordferry.database.mysql.log.BinlogStream.Listener;
import dev.recordferry.database.mysql.read.MySqlSnapshot;
import dev.recordferry.model.Digest;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.JitPolicy;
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
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads the row-based binlog. The server keeps no state for a reader: the position is stored only in the bucket. */
public final class MySqlChangeLog implements ChangeLog {
    private static final String NAME = "binlog";
    private static final Set<Integer> DENIED = Set.of(1045, 1227);

    private final Connections connections;
    private final Sql sql;
    private final BinlogStatus binlog;
    private final String reader;
    private @Nullable Saved from;
    private Set<TableName> marked = Set.of();

    /** Only on MySQL. MariaDB reports a snapshot's binlog position itself. */
    private @Nullable SnapshotBinlogPosition snapshotPosition;

    public MySqlChangeLog(Connections connections, String reader) {
        this.reader = reader;
        this.connections = connections;
        this.sql = connections.open();
        this.binlog = new BinlogStatus(sql, connections);
    }

    @Override
    public void lock(Report report) {
        String stream =
                Identifiers.database(sql) + "\n" + reader.lines().findFirst().orElse("");
        String name = "recordferry_log_" + Digest.of(stream);
        NamedLocks.take(sql, name, "another exporter of this stream", connections.describe(), report);
    }

    @Override
    public void prepare(
            @Nullable Position last,
            Function<List<TableListing>, Set<TableName>> choose,
            Map<TableName, String> marks,
            @Nullable String lastVersions,
            Report report) {
        from = requireAvailable(last);
        marked = last == null ? Set.of() : marks.keySet();
        snapshotPosition = Connections.isMariaDb(sql)
                ? null
                : new SnapshotBinlogPosition(binlog.committedPosition(), binlog.committedGtids());
    }

    @Override
    public Map<TableName, Coverage> coverage(Snapshot snapshot, List<Table> tables, Map<TableName, String> marks) {
        MySqlSnapshot taken = (MySqlSnapshot) snapshot;
        Optional<String> gaps = binlog.gaps();
        UnloggedCascades cascades = cascades(taken, tables);
        Map<TableName, Coverage> coverage = new HashMap<>();
        for (Table table : tables) {
            TableName name = table.name();
            Table definition = taken.definition(name).table();
            // DDL is logged too, unless its session has turned logging off.
            String mark = Digest.of(definition.toString());
            String scanReason = gaps.orElse(null);
            if (!taken.transactional(name)) {
                scanReason = "it is not transactional";
            } else if (RowImages.cells(definition, table.key()).isEmpty()) {
                scanReason = "its key has a type that is not read from the binlog";
            } else if (cascades.belowHidden().contains(name)) {
                scanReason = "changes cascade to it from a table that is hidden or in another database";
            }
            String changed = mark.equals(marks.getOrDefault(name, mark)) ? null : "its definition has changed";
            coverage.put(name, scanReason != null ? Coverage.scanReason(scanReason) : new Coverage(mark, changed));
        }
        return coverage;
    }

    @Override
    public Position read(Snapshot snapshot, Map<Table, ? extends KeySink> sinks) {
        // Here the log is parsed in this process, and it may be long.
        JitPolicy.expect(Long.MAX_VALUE);
        MySqlSnapshot taken = (MySqlSnapshot) snapshot;
        Map<Table, KeySink> followed = new HashMap<>();
        sinks.forEach((table, sink) -> {
            if (marked.contains(table.name())) {
                followed.put(taken.definition(table.name()).table().withKey(table.key()), sink);
            } else {
                sink.requireScan();
            }
        });
        boolean ignoresCase = sql.number("SELECT @@lower_case_table_names") != 0;
        UnaryOperator<String> foldCase = name -> ignoresCase ? name.toLowerCase(Locale.ROOT) : name;
        UnloggedCascades cascades = cascades(taken, followed.keySet());
        BinlogChanges changes = new BinlogChanges(Identifiers.database(sql), foldCase, cascades, followed);
        SnapshotBinlogPosition tracker = snapshotPosition;
        BinlogPosition end = tracker == null ? positionOf(taken) : binlog.end();
        BinlogPosition start = from != null ? from.position() : tracker == null ? end : tracker.committedPosition();
        Saved reached = stream(from, start, end, (at, event) -> {
            changes.accept(event);
            if (tracker != null) {
                tracker.accept(at, event);
            }
        });
        return new Position(
                NAME, (tracker == null ? reached : tracker.firstUncertain().orElse(reached)).toString());
    }

    @Override
    public void check(@Nullable Position last, List<Table> tables, Report report) {
        Saved saved = requireAvailable(last);
        BinlogPosition position = saved == null ? binlog.end() : saved.position();
        stream(saved, position, position, (at, event) -> {});
        binlog.retentionAdvice().ifPresent(report::line);
        if (!Connections.isMariaDb(sql) && !binlog.hasMySqlGtids()) {
            report.line(
                    "Without gtid_mode=ON on the server, a run that finds no pause between commits is read again by the next.");
        }
    }

    @Override
    public void close() {
        sql.close();
    }

    private @Nullable Saved requireAvailable(@Nullable Position last) {
        binlog.requireRowFormat();
        return last == null
                ? null
                : Saved.parse(last.at())
                        .filter(saved -> binlog.contains(saved.position()))
                        .orElseThrow(() -> binlog.purged(last.at()));
    }

    /** @param saved the start as an earlier run saved it, if one did */
    private Saved stream(@Nullable Saved saved, BinlogPosition start, BinlogPosition end, Listener listener) {
        try {
            return BinlogStream.read(connections.configuration(), start, end, (at, event) -> {
                if (saved != null
                        && at.position().file().equals(start.file())
                        && at.fileCreated() != saved.fileCreated()) {
                    throw binlog.purged(saved.toString());
                }
                listener.accept(at, event);
            });
        } catch (IOException e) {
            int code = e instanceof ServerException refusal ? refusal.getErrorCode() : 0;
            if (DENIED.contains(code)) {
                throw binlog.notGranted(e);
            }
            throw new FerryException(
                    Problem.of("Cannot read the binlog of " + connections.describe() + " from " + start.file())
                            .details(requireNonNullElse(e.getMessage(), "the connection ended"))
                            .remedy("Run the command again; if that fails too, export once with capture=scan."),
                    e);
        }
    }

    private static BinlogPosition positionOf(MySqlSnapshot snapshot) {
        Map<String, String> status = ServerState.variables(snapshot.sql(), "SHOW STATUS LIKE 'binlog_snapshot%'");
        return new BinlogPosition(
                requireNonNull(status.get("binlog_snapshot_file")),
                Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))));
    }

    private UnloggedCascades cascades(MySqlSnapshot snapshot, Collection<Table> tables) {
        Catalog chosen = snapshot.catalog();
        List<Table> exported = tables.stream()
                .map(table -> snapshot.definition(table.name()).table())
                .toList();
        return UnloggedCascades.of(exported, parent -> chosen.table(parent).or(() -> unexportedTable(parent)));
    }

    private Optional<Table> unexportedTable(TableName parent) {
        try {
            return parent.schema().isEmpty()
                    ? Optional.of(new TableCatalog(sql).read(parent).table())
                    : Optional.empty();
        } catch (FerryException hiddenOrGone) {
            return Optional.empty();
        }
    }
}
