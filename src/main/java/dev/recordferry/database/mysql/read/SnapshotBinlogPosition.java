package dev.recordferry.database.mysql.read;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a snapshot of MySQL is sure to have seen the binlog. A transaction is logged before it becomes visible, and
 * MySQL does not say which came in between. So it is asked beforehand up to where all is committed, and which GTIDs
 * are.
 */
public final class SnapshotBinlogPosition {
    private final BinlogPosition settled;
    private final GtidSet committed;
    private BinlogPosition.@Nullable Saved firstUnsure;

    /** Both as they were before the snapshot. */
    public SnapshotBinlogPosition(BinlogPosition settled, String committedGtids) {
        this.settled = settled;
        this.committed = new GtidSet(committedGtids);
    }

    public BinlogPosition settled() {
        return settled;
    }

    public void accept(BinlogPosition.Saved at, Event event) {
        EventType type = event.getHeader().getEventType();
        // Every transaction begins with one of these.
        boolean begins = type == EventType.GTID || type == EventType.ANONYMOUS_GTID || type == EventType.GTID_TAGGED;
        if (begins
                && firstUnsure == null
                && at.place().compareTo(settled) >= 0
                && !(event.getData() instanceof GtidEventData gtid
                        && new GtidSet(gtid.getMySqlGtid().toString()).isContainedWithin(committed))) {
            firstUnsure = at;
        }
    }

    /** Where the first transaction begins that the snapshot may not have seen. */
    public Optional<BinlogPosition.Saved> firstUnsure() {
        return Optional.ofNullable(firstUnsure);
    }
}
