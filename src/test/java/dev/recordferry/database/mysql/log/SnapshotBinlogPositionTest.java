package dev.recordferry.database.mysql.log;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import org.junit.jupiter.api.Test;

class SnapshotBinlogPositionTest {
    private static final String SERVER = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    /** A transaction with the number 0 has no GTID. */
    @SuppressWarnings("deprecation")
    private static void log(SnapshotBinlogPosition seen, String file, long offset, int number) {
        EventHeaderV4 header = new EventHeaderV4();
        header.setEventType(number == 0 ? EventType.ANONYMOUS_GTID : EventType.GTID);
        GtidEventData gtid = new GtidEventData();
        gtid.setGtid(SERVER + ":" + number);
        seen.accept(
                new BinlogPosition.Saved(new BinlogPosition(file, offset), 7),
                new Event(header, number == 0 ? null : gtid));
    }

    @Test
    void itStopsBeforeTheFirstGtidThatWasNotCommitted() {
        SnapshotBinlogPosition seen = new SnapshotBinlogPosition(
                new BinlogPosition("binlog.000002", BinlogPosition.FIRST), SERVER + ":1-2:4");
        log(seen, "binlog.000002", 100, 1);
        log(seen, "binlog.000002", 200, 2);
        assertThat(seen.firstUncertain()).isEmpty();

        log(seen, "binlog.000002", 300, 3);
        log(seen, "binlog.000002", 400, 4);
        log(seen, "binlog.000002", 500, 5);

        assertThat(seen.firstUncertain().orElseThrow()).hasToString("binlog.000002:300@7");
    }

    @Test
    void withoutGtidsOnlyWhatLiesBeforeTheSettledPlaceIsSure() {
        SnapshotBinlogPosition seen = new SnapshotBinlogPosition(new BinlogPosition("binlog.1000000", 150), "");
        log(seen, "binlog.999999", 900, 0);
        log(seen, "binlog.1000000", 90, 0);
        log(seen, "binlog.1000000", 150, 0);
        log(seen, "binlog.1000000", 300, 0);

        assertThat(seen.firstUncertain().orElseThrow()).hasToString("binlog.1000000:150@7");
    }
}
