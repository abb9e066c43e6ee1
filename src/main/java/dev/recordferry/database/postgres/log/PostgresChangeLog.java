package dev.recordferry.database.postgres.log;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.AdvisoryLock;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.read.PostgresSnapshot;
import dev.recordferry.model.Digest;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** Logical decoding through pgoutput, by the server's SQL functions, so that no replication connection is needed. */
public final class PostgresChangeLog implements ChangeLog {
    private final Connections connections;
    private final Sql sql;
    private final String newName;
    private final AdvisoryLock lock;
    private ReplicationSlot slot;
    private Publication publication;
    private @Nullable ProvisionalSlot provisional;
    private @Nullable Backlog backlog;
    private @Nullable Report progress;

    private PostgresChangeLog(Connections connections, Sql sql, String reader) {
        this.connections = connections;
        this.sql = sql;
        this.lock = AdvisoryLock.ofLog(reader);
        this.newName = nameFor(sql, reader);
        this.slot = new ReplicationSlot(sql, newName, connections);
        this.publication = new Publication(sql, newName);
    }

    /** Slots belong to the whole server, so the database is part of the name. */
    private static String nameFor(Sql sql, String reader) {
        String id = Digest.of(reader + "\n" + sql.text("SELECT current_database()"));
        return "recordferry_" + id.substring(id.length() - 12);
    }

    public static PostgresChangeLog open(Connections connections, String reader) {
        Sql sql = connections.open();
        return sql.closeOnFailure(() -> {
            // The marker must be flushed before it can be decoded, but need not wait for a standby.
            sql.run(Connections.TCP_KEEPALIVE + "; SET synchronous_commit = local");
            return new PostgresChangeLog(connections, sql, reader);
        });
    }

    public static OptionalLong retainedBytes(Connections connections, Position position) {
        try (Sql sql = connections.open()) {
            String name = position.at().isEmpty() ? nameFor(sql, position.name()) : position.name();
            return new ReplicationSlot(sql, name, connections).retainedBytes();
        }
    }

    @Override
    public void lock(Report report) {
        lock.take(sql, connections.describe(), report);
    }

    @Override
    public void prepare(
            @Nullable Position from,
            Function<List<TableListing>, Set<TableName>> choose,
            Map<TableName, String> marks,
            @Nullable String lastVersions,
            Report report) {
        selectSlot(from);
        SlotReplacement.resume(slot);
        Relations relations = Relations.read(sql);
        List<Relations.Relation> tables = relations.named(choose.apply(relations.listings()));
        requireSlotAt(from);
        // A usable slot serves a new stream too, so the old stream keeps it if the restart fails.
        boolean newSlot = from == null && !slot.isUsable();
        if (newSlot) {
            slot.drop();
            // The publication comes first, since decoding looks it up in the catalog as of each change.
            provisional = new ProvisionalSlot(slot, lock, publication.create(relations, tables, connections));
            provisional.removeOnShutdown();
        }
        publication.sync(relations, tables, report);
        if (provisional != null) {
            report.line("Creating the replication slot " + slot.name()
                    + ", once the transactions that are open now have ended.");
            provisional.createSlot();
        }
        publication.awaitEarlierTransactions(relations, tables, marks, newSlot);
        if (provisional == null) {
            backlog = Backlog.ifLarge(sql, slot, relations.withPartitions(tables), lastVersions)
                    .orElse(null);
            progress = report;
        }
    }

    @Override
    public Map<TableName, Coverage> coverage(Snapshot snapshot, List<Table> tables, Map<TableName, String> marks) {
        return publication.coverage((PostgresSnapshot) snapshot, tables, marks);
    }

    /**
     * A transaction may be decoded before it is visible, or visible before it is decoded. So the WAL is read up to a
     * marker that is written after the snapshot, and the position advances only up to the first transaction that the
     * snapshot does not see.
     */
    @Override
    public Position read(Snapshot snapshot, Map<Table, ? extends KeySink> sinks) {
        PostgresSnapshot taken = (PostgresSnapshot) snapshot;
        if (backlog != null && backlog.isSeenBy(taken.transactions())) {
            requireNonNull(progress)
                    .line("Scanning, since that is quicker than decoding " + Wording.bytes(backlog.bytes())
                            + " of WAL.");
            sinks.values().forEach(KeySink::requireScan);
            return new Position(slot.name(), backlog.end());
        }
        String marker = sql.text("SELECT pg_logical_emit_message(true, 'recordferry', '')");
        ReplicationSlot reading = provisional == null ? slot : provisional.slot();
        PgOutput decoder = new PgOutput(taken.transactions(), PgOutput.followed(taken, sinks), reading.confirmed());
        reading.peek(slot.name(), marker, decoder::accept);
        OptionalLong stop = decoder.stoppedAt();
        String at =
                stop.isPresent() ? LogSequenceNumber.valueOf(stop.getAsLong()).asString() : marker;
        return new Position(slot.name(), at);
    }

    @Override
    public void advance(Position position) {
        if (backlog != null && position.at().equals(backlog.end())) {
            backlog.replacement().ifPresent(SlotReplacement::complete);
        }
        slot.advance(position.at());
    }

    @Override
    public void check(@Nullable Position from, List<Table> tables, Report report) {
        selectSlot(from);
        requireSlotAt(from);
        if (from == null) {
            slot.retainedBytes()
                    .ifPresent(bytes -> report.line(
                            "The slot " + slot.name() + ", which no run names, holds " + Wording.bytes(bytes)
                                    + " of WAL. The next export takes it over, and `export --release` removes it."));
        }
        Relations relations = Relations.read(sql);
        publication.check(relations, relations.of(tables), connections, report);
        if (sql.exists("SELECT WHERE current_setting('max_slot_wal_keep_size') = '-1'")) {
            report.line("While no export runs, the slot " + slot.name()
                    + " holds WAL without limit. max_slot_wal_keep_size on the server sets one.");
        }
    }

    @Override
    public boolean release(@Nullable Position last) {
        selectSlot(last);
        boolean hadSuccessor = slot.successor().drop();
        boolean hadSlot = slot.drop();
        return publication.drop() || hadSlot || hadSuccessor;
    }

    @Override
    public void keep() {
        if (provisional != null) {
            provisional.keep();
        }
    }

    @Override
    public void close() {
        try (sql) {
            if (backlog != null) {
                backlog.replacement().ifPresent(SlotReplacement::close);
            }
            if (provisional != null) {
                provisional.close();
            }
        }
    }

    /** A stream keeps its original slot name, even if its bucket has moved since. */
    private void selectSlot(@Nullable Position position) {
        String name = position == null ? newName : position.name();
        if (!name.matches("recordferry_\\w+")) {
            throw new FerryException(
                    "The newest manifest names the slot " + name + ", which is not RecordFerry's",
                    "Begin a new stream with `export --restart`.");
        }
        slot = new ReplicationSlot(sql, name, connections);
        publication = new Publication(sql, name);
    }

    private void requireSlotAt(@Nullable Position from) {
        slot.requireLogicalDecoding(from == null);
        if (from != null) {
            slot.requireAt(from.at(), publication.exists());
        }
    }
}
