package dev.recordferry.database.postgres.log;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.read.SnapshotTransactions;
import dev.recordferry.database.postgres.read.TableStatistics;
import dev.recordferry.database.read.Polling;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * WAL that would cost more to decode than the tables cost to scan: more of it than the tables hold, or with many changed
 * rows. A smaller size alone tells little, since decoding passes over full-page images. After a checkpoint, changing 1% of
 * the rows logs half of the pages.
 *
 * @param end the position of a marker that was written before the snapshot
 * @param horizon the id of a transaction that began after the marker
 * @param replacement has a slot that begins before the marker
 */
record Backlog(long bytes, String end, long horizon, Optional<SlotReplacement> replacement) {
    private static final long ALWAYS_DECODED = 64L << 20;

    /** Decoding a change and fetching its row costs about as much as having the server filter this many rows. */
    private static final int ROWS_SCANNED_PER_CHANGE = 12;

    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final int MAX_POLLS = 20;

    /** Call it before the snapshot is taken. It waits briefly for open transactions, since most end soon. */
    static Optional<Backlog> ifLarge(
            Sql sql, ReplicationSlot slot, List<Relations.Relation> tables, @Nullable String lastVersions) {
        long bytes = sql.number("SELECT (pg_current_wal_insert_lsn() - '0/0')::int8") - slot.confirmed();
        if (bytes <= ALWAYS_DECODED || (bytes <= size(sql, tables) && !hasManyChanges(sql, tables, lastVersions))) {
            return Optional.empty();
        }
        Optional<SlotReplacement> replacement = SlotReplacement.begin(slot);
        String end = sql.text("SELECT pg_logical_emit_message(true, 'recordferry', '')");
        long horizon = sql.number("SELECT pg_current_xact_id()::text::int8");
        String oldestOpen = "SELECT pg_snapshot_xmin(pg_current_snapshot())::text::int8";
        Polling.until(() -> sql.number(oldestOpen) >= horizon, POLL_INTERVAL, MAX_POLLS);
        return Optional.of(new Backlog(bytes, end, horizon, replacement));
    }

    /** By the catalog's estimate, since asking for the files' sizes would wait for a migration's lock. */
    private static long size(Sql sql, List<Relations.Relation> tables) {
        return pages(tables) * sql.number("SELECT current_setting('block_size')::int");
    }

    private static long pages(List<Relations.Relation> tables) {
        return tables.stream().mapToLong(Relations.Relation::pages).sum();
    }

    /** Wide rows cost more to scan, so there must also be more changes than pages. */
    private static boolean hasManyChanges(Sql sql, List<Relations.Relation> tables, @Nullable String lastVersions) {
        long rows = tables.stream()
                .filter(table -> table.pages() > 0)
                .mapToLong(Relations.Relation::rows)
                .sum();
        long changes = lastVersions == null ? 0 : TableStatistics.changedRows(sql, tables, lastVersions);
        return changes > Math.max(rows / ROWS_SCANNED_PER_CHANGE, pages(tables));
    }

    /**
     * A commit is in the WAL before it is visible, for as long as it waits for a synchronous standby. So the backlog
     * may be skipped only by a snapshot at which every transaction from before the marker has ended.
     */
    boolean isSeenBy(SnapshotTransactions snapshot) {
        return snapshot.xmin() >= horizon;
    }
}
