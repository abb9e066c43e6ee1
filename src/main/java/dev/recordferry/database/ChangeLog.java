package dev.recordferry.database;

import dev.recordferry.database.versions.RowVersions;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A source's log of changed rows, such as the WAL or the binlog. It gives keys only: the rows are read from the
 * snapshot like any others. Where reading consumes the log, only one exporter of the stream can have it open.
 *
 * <p>An export calls {@link #prepare}, opens the snapshot, calls {@link #coverage} and {@link #read}, publishes the
 * manifest, and calls {@link #advance}.
 */
public interface ChangeLog extends AutoCloseable {
    /**
     * A position in the log.
     *
     * @param name what the engine keeps for this reader, such as a replication slot
     * @param at such as an LSN or a binlog offset
     */
    record Position(String name, String at) {
        /**
         * For a reader whose runs record no position, as after a first export that was killed: whatever the engine
         * keeps for it.
         */
        public static Position unrecorded(String reader) {
            return new Position(reader, "");
        }
    }

    /**
     * Whether the log reports all of a table's changes.
     *
     * @param mark a fingerprint that is passed back in the next run; it changes with anything that changes rows without
     *     logging them
     * @param scanReason why the table must be scanned in this run; null if the log names every row that changed
     */
    record Coverage(@Nullable String mark, @Nullable String scanReason) {
        /** For a table that must be scanned. */
        public static Coverage scanReason(String why) {
            return new Coverage(null, why);
        }
    }

    /** Receives the changed keys of one table. A key may come many times. */
    interface KeySink {
        void add(byte[] key);

        /** Rows changed that the log does not name, so the table must be scanned. */
        void requireScan();
    }

    /** Waits until no other exporter has the log open, and reports that wait. Call it first. */
    default void lock(Report report) {}

    /**
     * Checks that the log reaches back to a position, and makes it cover as many of the tables as it safely can.
     *
     * @param from where the last run ended; null to start afresh
     * @param marks from the last run
     * @param lastVersions the last export's {@link RowVersions#position}, which may tell how many rows changed since
     * @throws dev.recordferry.model.FerryException if part of the log is gone
     */
    void prepare(
            @Nullable Position from,
            Function<List<TableListing>, Set<TableName>> choose,
            Map<TableName, String> marks,
            @Nullable String lastVersions,
            Report report);

    /** The coverage of these tables of the snapshot. It changes nothing, and needs no {@link #prepare}. */
    Map<TableName, Coverage> coverage(Snapshot snapshot, List<Table> tables, Map<TableName, String> marks);

    /**
     * Gives the keys of all changes that the snapshot sees and that came after the position.
     *
     * @return where the next run must begin, which is before any change that this snapshot does not see
     */
    Position read(Snapshot snapshot, Map<Table, ? extends KeySink> sinks);

    /** Lets the source discard the log before this position. Call it once the position is durable in the bucket. */
    default void advance(Position position) {}

    /**
     * Reports what an export would find, changing nothing.
     *
     * @throws dev.recordferry.model.FerryException if an export could not use the log, with the SQL that fixes it
     */
    void check(@Nullable Position from, List<Table> tables, Report report);

    /** Removes what the engine keeps for this reader. Returns whether there was any. */
    default boolean release(@Nullable Position last) {
        return false;
    }

    /** Also removes what {@link #prepare} newly created, unless {@link #keep} was called. */
    @Override
    void close();

    /** Call it before publishing the first manifest that names a position of this log. */
    default void keep() {}
}
