package dev.recordferry.database.postgres;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.Addresses;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Origin;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/**
 * What a server tells any user about its identity and its replication.
 *
 * @param replayedUntil null unless it is a standby that may be behind its primary
 */
record ServerState(String identity, Origin origin, @Nullable Instant replayedUntil) {
    /**
     * A user without pg_read_all_stats sees that there is a WAL receiver or sender, and NULL in its other columns. The
     * transaction ids cover what the flushed position does not: commits with synchronous_commit=off.
     */
    private static final String QUERY = """
            SELECT system_identifier || '/' || d.oid AS identity, standby, timeline_id,
                   extract(epoch FROM pg_postmaster_start_time())::text AS started,
                   host(inet_server_addr()) AS host, current_setting('port') AS port,
                   CASE WHEN standby THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END - '0/0' AS lsn,
                   pg_snapshot_xmin(pg_current_snapshot())::text AS oldest_open,
                   pg_snapshot_xmax(pg_current_snapshot())::text AS next_id,
                   receiver.sender_host || ':' || receiver.sender_port AS sender,
                   EXISTS (SELECT FROM pg_stat_replication sender WHERE NOT EXISTS (
                     SELECT FROM pg_replication_slots WHERE active_pid = sender.pid AND slot_type = 'logical')) AS has_standbys,
                   EXISTS (SELECT FROM pg_subscription WHERE subdbid = d.oid AND subenabled) AS subscriber,
                   CASE WHEN NOT standby THEN NULL
                        WHEN receiver.pid IS NOT NULL AND coalesce(receiver.status, 'streaming') = 'streaming'
                          AND NOT pg_is_wal_replay_paused() AND pg_last_wal_replay_lsn() = pg_last_wal_receive_lsn() THEN NULL
                        ELSE coalesce(pg_last_xact_replay_timestamp(), checkpoint_time) END AS replayed_until
            FROM pg_control_system(), pg_control_checkpoint(), pg_is_in_recovery() standby,
                 pg_database d LEFT JOIN pg_stat_wal_receiver receiver ON true
            WHERE datname = current_database()""";

    private static final String SLOTS =
            "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()";

    private static final String SUBSCRIPTIONS = """
            SELECT subslotname, coalesce(latest_end_lsn - '0/0', 0)
            FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid
              LEFT JOIN pg_stat_subscription ON subid = s.oid AND relid IS NULL
            WHERE datname = current_database() AND subslotname IS NOT NULL""";

    /** In a transaction, the position is that of its snapshot. */
    static ServerState read(Sql sql) {
        Properties url = requireNonNull(
                Driver.parseURL(sql.with(connection -> connection.getMetaData().getURL()), null));
        String address = url.getProperty("PGHOST") + ":" + url.getProperty("PGPORT");
        List<String> slots = sql.texts(SLOTS);
        Map<String, Long> subscriptions = new HashMap<>();
        sql.list(SUBSCRIPTIONS, row -> Map.entry(row.getString(1), row.getLong(2)))
                .forEach(slot -> subscriptions.merge("slot " + slot.getKey(), slot.getValue(), Math::max));
        return sql.list(QUERY, row -> of(row, address, slots, subscriptions)).get(0);
    }

    private static ServerState of(ResultSet row, String address, List<String> slots, Map<String, Long> subscriptions)
            throws SQLException {
        String identity = row.getString("identity");
        boolean standby = row.getBoolean("standby");
        long lsn = row.getLong("lsn");
        String wal = identity + " on timeline " + row.getString("timeline_id");
        Map<String, Long> publishes = new HashMap<>();
        slots.forEach(slot -> publishes.put("slot " + slot, lsn));
        if (row.getBoolean("has_standbys")) {
            publishes.put(wal, lsn);
        }
        Map<String, Long> subscribes = new HashMap<>(subscriptions);
        if (standby) {
            subscribes.put(wal, lsn);
        }
        Origin origin = new Origin.Builder(identity)
                .server(server(row, address))
                .replica(
                        standby || row.getBoolean("subscriber"),
                        Stream.ofNullable(row.getString("sender"))
                                .map(Addresses::absolute)
                                .toList())
                .channels(publishes, subscribes)
                .position(Map.of("lsn", lsn, "xmin", row.getLong("oldest_open"), "xmax", row.getLong("next_id")))
                .build();
        OffsetDateTime replayed = row.getObject("replayed_until", OffsetDateTime.class);
        return new ServerState(identity, origin, replayed == null ? null : replayed.toInstant());
    }

    /** Its start time is the same by every address, and its addresses are the same after a restart. */
    private static List<String> server(ResultSet row, String address) throws SQLException {
        List<String> server = new ArrayList<>(List.of(row.getString("started"), Addresses.absolute(address)));
        String host = row.getString("host");
        // Behind a pooler on another machine, the server's loopback is not this machine's.
        if (host != null && (Addresses.isLoopback(address) || !Addresses.isLoopback(host))) {
            server.add(Addresses.absolute(host + ":" + row.getString("port")));
        }
        return server;
    }
}
