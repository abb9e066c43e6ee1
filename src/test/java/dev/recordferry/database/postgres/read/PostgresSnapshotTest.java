package dev.recordferry.database.postgres.read;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.PostgresDatabase;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresSnapshotTest extends SyncTest {
    private Snapshot snapshot() {
        return new PostgresDatabase(new DatabaseSettings(
                        "source", new Secret(source.url()), source.user(), new Secret(source.password())))
                .snapshot(tables -> tables.stream().map(TableListing::name).collect(toSet()));
    }

    private static long count(Snapshot snapshot, int table) {
        AtomicLong rows = new AtomicLong();
        snapshot.slices(snapshot.catalog().tables().get(table), null)
                .forEach(slice -> slice.rows().get().forEach(line -> rows.incrementAndGet()));
        return rows.get();
    }

    /** The migration gets its turn while the snapshot is open, which then fails and never reads the table as empty. */
    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE t", "ALTER TABLE t ALTER id TYPE bigint", "DROP TABLE t"})
    void aSnapshotGivesWayToAMigration(String migration) {
        source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
        try (Snapshot snapshot = snapshot()) {
            source.run("SET lock_timeout = '30s'; " + migration);

            assertThatThrownBy(() -> count(snapshot, 0))
                    .isInstanceOf(SnapshotLostException.class)
                    .hasMessageContaining("gave way to a migration of t");
        }
    }

    @Test
    void anExportThatWaitsForAMigrationSeesItsResult() {
        source.run(
                "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY); INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)");
        sync.ferry();
        try (Sql migration = source.open()) {
            migration.run("BEGIN; ALTER TABLE b ALTER id TYPE bigint");
            CompletableFuture<Result> export = CompletableFuture.supplyAsync(sync::export);
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !source.rows("SELECT 1 FROM pg_locks WHERE NOT granted")
                            .isEmpty());
            migration.run("ALTER TABLE a ADD n int DEFAULT 3; COMMIT");
            export.join().says("Beginning again");
        }
        sync.importRuns();
        sync.assertSame();
    }

    @Test
    void slicesOfALargeTableHoldEachRowOnceAsOfOneInstant() {
        source.run(
                "CREATE TABLE t (id int, pad char(900)) WITH (fillfactor = 10); INSERT INTO t SELECT n, '' FROM generate_series(1, 17000) n; ANALYZE t; INSERT INTO t SELECT n, '' FROM generate_series(1, 500) n");
        try (Snapshot snapshot = snapshot()) {
            source.run("DELETE FROM t WHERE id % 2 = 0");
            List<LineReader> readers = snapshot
                    .slices(snapshot.catalog().tables().get(0), null)
                    .stream()
                    .map(slice -> slice.rows().get())
                    .toList();
            AtomicLong rows = new AtomicLong();
            readers.forEach(reader -> reader.forEach(line -> rows.incrementAndGet()));

            assertThat(readers).hasSize(3);
            assertThat(rows).hasValue(17_500);
        }
    }

    @Test
    void aPartitionThatIsAttachedMeanwhileSpoilsTheSnapshot() {
        source.run("CREATE TABLE t (id int) PARTITION BY LIST (id)");
        try (Snapshot snapshot = snapshot()) {
            source.run("CREATE TABLE one (id int); ALTER TABLE t ATTACH PARTITION one FOR VALUES IN (1)");
            assertThatThrownBy(snapshot::verifyConsistent).isInstanceOf(SnapshotLostException.class);
        }
    }

    @Test
    void whatCannotBeSeenIsNeverTakenForDeleted() {
        source.run(
                "CREATE TABLE memo (id int PRIMARY KEY, shared boolean); INSERT INTO memo VALUES (1, true), (2, false); GRANT SELECT ON memo TO owner");
        sync.set("databases.source.user", "owner").ferry();

        source.run("REVOKE SELECT ON memo FROM owner; GRANT SELECT (id) ON memo TO owner");
        sync.refuses("export", "memo", "GRANT SELECT ON public.memo TO owner;");
        source.run(
                "GRANT SELECT ON memo TO owner; ALTER TABLE memo ENABLE ROW LEVEL SECURITY; CREATE POLICY visible ON memo USING (shared)");
        sync.refuses("export", "memo", "row-level security", "BYPASSRLS");
    }

    @Test
    void aConditionThatFailsOnAValueDoesNotShowIt() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, email text); INSERT INTO t VALUES (1, 'canary')");
        assertThat(sync.exporter("tables.t.where", "email::int > 0")
                        .refuses("export", "rows of t", "where")
                        .output())
                .doesNotContain("canary");
    }
}
