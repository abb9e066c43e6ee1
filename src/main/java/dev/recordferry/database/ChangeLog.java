package dev.recordferry.database;

import dev.recordferry.model.Table;
import dev.recordferry.model.TableListing;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A source's own record of which rows changed. It gives keys only: the rows are read from the snapshot like any others.
 * Where reading uses the log up, no other exporter of the stream can open it while it is open.
 *
 * <p>An export goes: {@link #prepare}, the snapshot, {@link #coverage}, {@link #read}, the manifest, {@link #advance}.
 */
public interface ChangeLog extends AutoCloseable {
    /**
     * A place in a log.
     *
     * @param name what the engine keeps for this reader, such as a replication slot
     */
    record Position(String name, String at) {
        /** Stands for whatever the engine keeps for a reader whose runs name no position, as after a first export that was killed. */
        public static Position unrecorded(String reader) {
            return new Position(reader, "");
        }
    }

    /**
     * What the log can do for a table.
     *
     * @param mark for the next run to be given back; it changes with anything that changes rows and leaves no event
     * @param scanReason why the table must be scanned in this run; null if the log names every row that changed
     */
    record Coverage(@Nullable String mark, @Nullable String scanReason) {
        public static Coverage scanReason(String why) {
            return new Coverage(null, why);
        }
    }

    /** Takes the changed keys of one table. A key may come many times. */
    interface KeySink {
        void add(byte[] key);

        /** Rows changed that the log does not name, so the table must be scanned. */
        void giveUp();
    }

    /** Waits until no rival exporter has it open, and reports that wait. To be called first. */
    default void lock(Report report) {}

    /**
     * Makes sure that the log goes back to a position, and covers as many of the tables as it safely can.
     *
     * @param from where the last run left off; null to begin anew
     * @param marks from the last run
     * @throws dev.recordferry.model.FerryException if part of the log is gone
     */
    void prepare(
            @Nullable Position from,
            Function<List<TableListing>, Set<TableName>> choose,
            Map<TableName, String> marks,
            Report report);

    /** What it can do for each of these tables of the snapshot. It changes nothing, and needs no {@link #prepare}. */
    Map<TableName, Coverage> coverage(Snapshot snapshot, List<Table> tables, Map<TableName, String> marks);

    /**
     * Gives the keys of all changes that the snapshot sees and that came after the position.
     *
     * @return where the next run must begin, which is before any change that this snapshot does not see
     */
    Position read(Snapshot snapshot, Map<Table, ? extends KeySink> sinks);

    /** Lets the source forget what lies before this. To be called once the position is durable in the bucket. */
    void advance(Position position);

    /**
     * Tells what an export would find, changing nothing.
     *
     * @throws dev.recordferry.model.FerryException if an export could not use the log, with the SQL that mends it
     */
    void check(@Nullable Position from, List<Table> tables, Report report);

    /** Removes what the engine keeps for this reader. Returns whether there was any. */
    boolean release(@Nullable Position last);

    /** Also removes what {@link #prepare} began anew, unless {@link #keep} was called. */
    @Override
    void close();

    /** To be called before the first manifest that names a position of this log may exist. */
    void keep();
}
