package dev.recordferry.database.postgres.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SlotReplacementTest extends SyncTest {
    private static final String SLOTS = " FROM pg_replication_slots WHERE database = current_database()";

    private String slot = "";

    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }

    @BeforeEach
    void firstRun() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t " + values(9, "(%d, 0)"));
        sync.export();
        slot = slots();
    }

    private String slots() {
        return source.value("SELECT coalesce(string_agg(slot_name, ' ' ORDER BY slot_name), '')" + SLOTS);
    }

    /** Returns where it ends. */
    private String backlog() {
        source.run("DELETE FROM t WHERE id = (SELECT min(id) FROM t)");
        source.run("SELECT pg_logical_emit_message(true, 'other', repeat('x', 1000000)) FROM generate_series(1, 70)");
        return source.value("SELECT pg_current_wal_insert_lsn()");
    }

    private boolean hasPassed(String column, String position) {
        return !source.rows("SELECT 1" + SLOTS + " AND " + column + " >= '" + position + "'")
                .isEmpty();
    }

    private void nextChangeIsDecoded() {
        assertThat(slots()).isEqualTo(slot);
        source.run("UPDATE t SET v = v + 1 WHERE id = 9");
        assertThat(sync.export().says("Read 1 row").output()).doesNotContain("Scanning");
        sync.importRuns();
        sync.assertSame();
    }

    private void leaveSuccessor() {
        source.run("SELECT pg_copy_logical_replication_slot('%1$s', '%1$s_next')".formatted(slot));
    }

    private void dropSlot() {
        source.run("SELECT pg_drop_replication_slot('" + slot + "')");
    }

    @Test
    void theSlotBeginsAfterAScannedBacklogAndHasWhatWasWrittenDuringTheExport() {
        sync.editRoute("export.yaml", "- bean: {ref: \"{{name}}\", method: publishManifest}", """
                - setBody: {constant: "UPDATE t SET v = 1 WHERE id = 8 AND (SELECT count(*) FROM t) = 8 AND v = 0"}
                          - to: "jdbc:source"
                          - bean: {ref: "{{name}}", method: publishManifest}""");
        sync.export();
        String end = backlog();

        sync.export().says("Scanning", "1 deleted");

        assertThat(hasPassed("restart_lsn", end)).isTrue();
        sync.export().says("Read 1 row", "1 new or changed");
        nextChangeIsDecoded();
    }

    @Test
    void anExportThatFailsLeavesTheSlotWhereItWas() {
        String end = backlog();
        sync.editRoute("export.yaml", "method: publishManifest", "method: slices");

        sync.refuses("export", "Scanning", "nothing was published");

        assertThat(slots()).isEqualTo(slot);
        assertThat(hasPassed("confirmed_flush_lsn", end)).isFalse();
    }

    @Test
    void anOpenTransactionDoesNotHoldUpTheExportAndIsNotLost() {
        try (Sql open = source.open()) {
            open.run("BEGIN; UPDATE t SET v = 1 WHERE id = 8");
            backlog();
            sync.export().says("1 deleted");
            open.run("COMMIT");
        }
        sync.export().says("1 new or changed");
        nextChangeIsDecoded();
    }

    @Test
    void aSlotThatIsSyncedToStandbysKeepsThatOption() {
        assumeTrue(Integer.parseInt(source.value("SHOW server_version_num")) >= 170000);
        dropSlot();
        source.run("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput', failover => true)");
        sync.export("--restart");
        String end = backlog();

        sync.export().says("Scanning");

        assertThat(hasPassed("confirmed_flush_lsn", end)).isTrue();
        assertThat(source.value("SELECT slot_name" + SLOTS + " AND failover")).isEqualTo(slot);
    }

    @Test
    void anInterruptedReplacementLosesNothingAndLeavesNothing() {
        leaveSuccessor();
        source.run("DELETE FROM t WHERE id = 1");
        sync.export().says("1 deleted");
        assertThat(slots()).isEqualTo(slot);

        leaveSuccessor();
        dropSlot();
        source.run("DELETE FROM t WHERE id = 2");
        sync.command("check").succeeded();
        sync.export().says("1 deleted");
        nextChangeIsDecoded();

        leaveSuccessor();
        sync.export("--release").says("Released");
        assertThat(slots()).isEmpty();
    }
}
