package dev.recordferry.database.postgres.read;

import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.ServerState;
import dev.recordferry.database.postgres.catalog.TableFingerprints;
import dev.recordferry.database.read.SelectList;
import dev.recordferry.database.versions.KeyHashes;
import dev.recordferry.database.versions.KeyRanges;
import dev.recordferry.database.versions.RowVersions;
import dev.recordferry.model.Digest;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds written rows by their {@code xmin}. A row version that an earlier snapshot did not see has an id at or after
 * that snapshot's own xmin, even if a subtransaction or a prepared transaction wrote it, and freezing keeps the id.
 */
final class XminFilter implements RowVersions {
    /**
     * After a restore, a failover or a crash that lost commits, rows go back to older versions and ids are used again.
     * Each changes one of these: recovery from a crash resets the statistics, even if the postmaster survives.
     */
    private static final String HISTORY = """
            SELECT concat_ws(' ', system_identifier, d.oid, timeline_id, extract(epoch FROM pg_postmaster_start_time()),
                             extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()), extract(epoch FROM pg_stat_get_db_stat_reset_time(d.oid)))
            FROM pg_control_system() s, pg_control_checkpoint() c, pg_database d
            WHERE datname = current_database() AND NOT pg_is_in_recovery()""";

    /** A row has 32 bits of its id, and {@code age} overflows at 2^31. The rest is left for ids given out during the run. */
    private static final long MAX_WINDOW = 1L << 30;

    /** The ids, their digest, and any {@link TableStatistics}. */
    private static final Pattern POSITION = Pattern.compile("(\\d{1,18}):(\\d{1,18}):\\S*(.*)");

    private final PostgresSnapshot snapshot;
    private final String history;
    private final TableStatistics statistics;

    private XminFilter(PostgresSnapshot snapshot, String history) {
        this.snapshot = snapshot;
        this.history = history;
        Relations relations = snapshot.relations();
        this.statistics = TableStatistics.read(
                snapshot.sql(),
                relations.withPartitions(relations.of(snapshot.catalog().tables())));
    }

    /** Empty on a standby, and where the server's history cannot be read. */
    static Optional<RowVersions> of(PostgresSnapshot snapshot) {
        List<String> found = new ArrayList<>();
        ServerState.ifAvailable(snapshot.sql(), HISTORY, row -> found.add(row.getString(1)));
        return found.stream().findFirst().map(history -> new XminFilter(snapshot, history));
    }

    @Override
    public String position() {
        return position(snapshot.transactions().xmin(), snapshot.transactions().xmax()) + statistics.text();
    }

    /** The digest also covers the ids, so that a damaged position is not used. */
    String position(long xmin, long xmax) {
        String ids = xmin + ":" + xmax + ":";
        return ids + Digest.of(ids + history);
    }

    @Override
    public Map<TableName, String> fingerprints(List<Table> tables) {
        return TableFingerprints.of(
                snapshot.sql(), snapshot.relations(), snapshot.relations().of(tables));
    }

    @Override
    public boolean dependsOnRowAlone(Table table, String condition) {
        return RowConditions.dependsOnRowAlone(table, condition);
    }

    @Override
    public Optional<Window> since(String position) {
        Matcher ids = POSITION.matcher(position);
        if (!ids.matches()) {
            return Optional.empty();
        }
        long xmin = Long.parseLong(ids.group(1));
        long xmax = Long.parseLong(ids.group(2));
        SnapshotTransactions now = snapshot.transactions();
        TableStatistics earlier = TableStatistics.parse(ids.group(3));
        if (!position.equals(position(xmin, xmax) + ids.group(3))
                || now.xmin() < xmin
                || now.xmax() < xmax
                || now.xmax() - xmin >= MAX_WINDOW) {
            return Optional.empty();
        }
        // A frozen row that is more than 2^31 ids old has a negative age.
        String written = "age(xmin) <= (SELECT age('" + (xmin & 0xFFFFFFFFL) + "'::xid)) AND age(xmin) >= 0";
        return Optional.of(new Window() {
            @Override
            public List<Part> parts(Table table, @Nullable String where, List<String> conditions) {
                return snapshot.slicer().divide(table, where).stream()
                        .map(from -> part(table, from, written, conditions))
                        .toList();
            }

            @Override
            public Activity activity(Table table) {
                return statistics.since(earlier, snapshot.slicer().leaves(table));
            }
        });
    }

    private Part part(Table table, TableSlicer.Rows rows, String written, List<String> conditions) {
        String from = rows.from();
        String count = "SELECT count(*), count(*) FILTER (WHERE " + written + ") FROM " + from;
        String read = "SELECT " + SelectList.of(table) + SelectList.conditionFlags(conditions) + " FROM "
                + rows.and(written).from();
        return new Part(
                () -> {
                    long[] counts = snapshot.numbers(table, count, from).get(0);
                    return new Count(counts[0], counts[1]);
                },
                () -> snapshot.copy(table, read, from));
    }

    @Override
    public Optional<KeyRanges> keyRanges(Table table, @Nullable String where, UnaryOperator<LineReader> metered) {
        return PostgresKeyRanges.of(snapshot, table, where, metered);
    }

    @Override
    public Optional<KeyHashes> keyHashes(Table table, @Nullable String where, UnaryOperator<LineReader> metered) {
        return PostgresKeyHashes.of(snapshot, table, snapshot.slicer().rows(table, where), metered);
    }
}
