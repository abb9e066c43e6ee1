package dev.recordferry.database.watchdog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.app.Backfill;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.database.Database;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.FreezingProxy;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"POSTGRES", "MARIADB"})
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FrozenConnectionTest {
    private static final String FROZEN = "stopped responding";

    private final Engine engine;
    private Sync sync;
    private FreezingProxy proxy;

    FrozenConnectionTest(Engine engine) {
        this.engine = engine;
    }

    @BeforeEach
    void start(@TempDir Path folder) {
        sync = new Sync(engine, folder);
        sync.both("CREATE TABLE notes (id int PRIMARY KEY, body text)");
        sync.source.run("INSERT INTO notes VALUES (1, 'freeze-here')");
        proxy = new FreezingProxy(sync.source.url());
        sync.set("databases.source.url", proxy.url(sync.source.url()));
        sync.set("databases.target.url", proxy.url(sync.target.url()));
        System.setProperty(Watchdog.TICK_MILLIS, "250");
    }

    @AfterEach
    void stop() {
        System.clearProperty(Watchdog.TICK_MILLIS);
        proxy.close();
        sync.close();
    }

    @Test
    void aFrozenReadFailsTheExportAndEndsOnlyOurSessions() throws Exception {
        try (var bystander = DriverManager.getConnection(sync.source.url(), "reader", sync.source.password())) {
            proxy.freezeOneAt("freeze-here");

            sync.command("export").failed(1, "source", FROZEN);

            awaitSessions(sync.source, 1);
            assertThat(bystander.isValid(0)).isTrue();
        }
        sync.ferryAndCompare();
    }

    @Test
    void whenAllAreFrozenTheSessionsEndOnceTheServerIsReached() {
        proxy.freezeAllAt("freeze-here");

        sync.command("export").failed(1, "source");

        proxy.forwardNewConnections();
        awaitNoSnapshot();
    }

    @Test
    void theServerEndsAnUnreachableSessionByItself() {
        try (Snapshot snapshot = snapshot()) {
            assertThat(snapshot.catalog().tables()).hasSize(1);
            proxy.freezeAll();

            awaitNoSnapshot();
        }
    }

    @Test
    void aCloseThatIsNotForwardedStillEndsTheSession() throws Exception {
        try (var connection = source().dataSource().getConnection()) {
            assertThat(connection.isValid(0)).isTrue();
            proxy.freezeOpenConnections();
        }

        awaitSessions(sync.source, 0);
    }

    @Test
    void aFrozenLoginFails() {
        proxy.freezeAll();

        sync.command("export").failed(1, "Cannot connect to the database source");
    }

    @Test
    void aBlockedWriteFailsTheImportAndFreesItsLock() {
        addLargeRows();
        sync.export();
        proxy.freezeOneAt("freeze-here");

        sync.refuses("import", "target", FROZEN);

        sync.importRuns();
        sync.assertSame();
    }

    @Test
    void aFrozenBinlogFailsTheExport() {
        assumeThat(engine).isEqualTo(Engine.MARIADB);
        sync.source.run("GRANT SELECT ON " + sync.source.value("SELECT DATABASE()") + ".* TO follower");
        sync.set("databases.source.user", "follower").exporter("capture", "log").export();
        sync.source.run("UPDATE notes SET body = 'in-the-binlog'");
        proxy.freezeOneAt("in-the-binlog");

        sync.command("export").failed(1, "Cannot read the binlog", "timed out");

        sync.ferryAndCompare();
    }

    @Test
    void aLongWaitForALockIsNotCutOff() {
        sync.export();
        CompletableFuture<Result> importing;
        try (Sql application = sync.target.open()) {
            application.run(engine == Engine.POSTGRES ? "BEGIN; LOCK notes" : "LOCK TABLES notes WRITE");
            importing = CompletableFuture.supplyAsync(() -> sync.command("import"));
            outlastTimeouts();
            assertThat(importing).isNotDone();
        }

        importing.join().succeeded();
        sync.assertSame();
    }

    @Test
    void anIdleSnapshotAndASlowReaderAreNotCutOff() {
        addLargeRows();
        try (Snapshot snapshot = snapshot()) {
            outlastTimeouts();
            try (LineReader rows = snapshot.slices(snapshot.catalog().tables().get(0), null)
                    .get(0)
                    .rows()
                    .get()) {
                assertThat(rows.next()).isNotNull();
                outlastTimeouts();
                int count = 1;
                while (rows.next() != null) {
                    count++;
                }
                assertThat(count).isEqualTo(400);
            }
        }
    }

    @Test
    void aBackfillOnACallersDataSourceFailsAndFreesItsRows() {
        sync.target.run("INSERT INTO notes VALUES (1, NULL)");
        DataSource callers = (DataSource) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DataSource.class},
                (self, method, arguments) ->
                        DriverManager.getConnection(proxy.url(sync.target.url()), "owner", sync.target.password()));
        Backfill backfill = Backfill.named("bodies")
                .select("SELECT id FROM notes WHERE body IS NULL")
                .execute(
                        "UPDATE notes SET body = 'a' WHERE id = :id",
                        "UPDATE notes SET body = 'freeze-here' WHERE id = :id")
                .key("id");
        proxy.freezeOneAt("freeze-here");

        assertThatThrownBy(() -> backfill.run(callers)).hasMessageContaining(FROZEN);

        backfill.run(callers);
        assertThat(sync.target.rows("SELECT body FROM notes")).containsExactly("freeze-here");
    }

    /** More than the sockets' buffers hold. */
    private void addLargeRows() {
        sync.source.run(
                "INSERT INTO notes WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 400)"
                        + " SELECT i, repeat('x', 50000) FROM n");
    }

    private static void outlastTimeouts() {
        await().pollDelay(Watchdog.serverTimeout().plusSeconds(1)).until(() -> true);
    }

    private Database source() {
        DatabaseSettings settings = new DatabaseSettings(
                "source", new Secret(proxy.url(sync.source.url())), "reader", new Secret(sync.source.password()));
        return dev.recordferry.database.Engine.of(settings).open(settings);
    }

    private Snapshot snapshot() {
        return source().snapshot(all -> all.stream().map(TableListing::name).collect(Collectors.toSet()));
    }

    /** PostgreSQL's watch for migrations may be frozen as it logs in. That session stays, and holds nothing. */
    private void awaitNoSnapshot() {
        if (engine == Engine.POSTGRES) {
            await().atMost(Duration.ofSeconds(20))
                    .untilAsserted(() -> assertThat(sync.source.rows("""
                    SELECT state, query FROM pg_stat_activity
                    WHERE datname = current_database() AND usename = 'reader' AND xact_start IS NOT NULL""")).isEmpty());
        } else {
            awaitSessions(sync.source, 0);
        }
    }

    private void awaitSessions(TestDatabase database, int count) {
        String query = engine == Engine.POSTGRES
                ? "SELECT state, query FROM pg_stat_activity WHERE datname = current_database() AND usename = 'reader'"
                : "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND user = 'reader'";
        await().atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(database.rows(query)).hasSize(count));
    }
}
