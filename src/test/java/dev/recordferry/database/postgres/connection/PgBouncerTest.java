package dev.recordferry.database.postgres.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.recordferry.app.Backfill;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Installed;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

class PgBouncerTest {
    private static final String[] REFUSAL = {"PgBouncer", "transaction or statement mode", "pool_mode=session"};

    private static final String LEFT_BEHIND = """
            SELECT name || '=' || setting FROM pg_settings
            WHERE source = 'session' AND name NOT IN ('application_name', 'TimeZone', 'DateStyle', 'client_encoding')
            UNION ALL SELECT 'lock' FROM pg_locks JOIN pg_database d ON d.oid = database
            WHERE locktype = 'advisory' AND datname = current_database()""";

    private final Backfill backfill = Backfill.named("bodies")
            .select("SELECT id FROM notes WHERE body IS NULL")
            .execute("UPDATE notes SET body = 'filled' WHERE id = :id")
            .key("id");

    private Sync sync;
    private Process pgbouncer;
    private int port;

    @BeforeEach
    void start(@TempDir Path folder) {
        Installed.assume("pgbouncer");
        sync = new Sync(Engine.POSTGRES, folder);
        sync.both("CREATE TABLE notes (id int PRIMARY KEY, body text)");
        sync.source.run("INSERT INTO notes VALUES (1, NULL)");
    }

    @AfterEach
    void stop() {
        if (pgbouncer != null) {
            pgbouncer.destroyForcibly().onExit().join();
        }
        if (sync != null) {
            sync.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"transaction, 1, 0", "transaction, 3, 0", "transaction, 3, 1", "statement, 1, 0"})
    void aPoolThatSharesSessionsIsRefusedAndLeftAsItWas(String mode, int size, int roundRobin) throws Exception {
        sync.export();
        startPool(mode, size, roundRobin);
        assertThat(leftBehind(sync.target, size)).isEmpty();

        for (String command : List.of("export", "import", "check", "status", "history enable target notes")) {
            assertThat(sync.command(command.split(" ", -1)).output())
                    .as(command)
                    .contains(REFUSAL);
        }
        assertThatThrownBy(() -> backfill.run(pooled(sync.target))).hasMessageContainingAll(REFUSAL);

        assertThat(leftBehind(sync.source, size)).isEmpty();
        assertThat(leftBehind(sync.target, size)).isEmpty();
        assertThat(sync.target.rows("SELECT * FROM notes")).isEmpty();
    }

    @Test
    void sessionModeWorks() throws Exception {
        startPool("session", 20, 0);

        sync.ferryAndCompare();
        backfill.run(pooled(sync.target));

        assertThat(sync.target.rows("SELECT body FROM notes")).containsExactly("filled");
    }

    @Test
    void sessionModeNeedsNoSpareSessionToBeRecognised() throws Exception {
        sync.ferry();
        startPool("session", 1, 0);

        sync.command("status").succeeded();
    }

    @Test
    void theClustersDatabaseWorksInTransactionMode() throws Exception {
        startPool("transaction", 1, 0);
        sync.set("cluster.database", "target");

        sync.command("check").says("This node can join.");

        assertThat(leftBehind(sync.target, 1)).isEmpty();
    }

    /** Holds all sessions of the pool at once, to see each. */
    private List<String> leftBehind(TestDatabase database, int size) throws SQLException {
        List<Sql> clients = new ArrayList<>();
        try {
            for (int i = 0; i < size; i++) {
                clients.add(Sql.plain(pooled(database).getConnection()));
                if (size > 1) {
                    clients.get(i).run("BEGIN");
                }
            }
            List<String> found = clients.stream()
                    .flatMap(sql -> sql.texts(LEFT_BEHIND).stream())
                    .toList();
            clients.forEach(sql -> sql.run("ROLLBACK"));
            return found;
        } finally {
            clients.forEach(Sql::close);
        }
    }

    private PGSimpleDataSource pooled(TestDatabase database) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(url(database));
        source.setUser(database.user());
        source.setPassword(database.password());
        return source;
    }

    private String url(TestDatabase database) {
        return database.url().replace(":" + PostgresServer.shared().port(), ":" + port);
    }

    private void startPool(String mode, int size, int roundRobin) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path users =
                sync.write("users.txt", "\"reader\" \"%1$s\"\n\"owner\" \"%1$s\"\n".formatted(PostgresServer.PASSWORD));
        Path settings = sync.write(
                "pgbouncer.ini", """
                [databases]
                * = host=127.0.0.1 port=%s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %s
                unix_socket_dir =
                auth_type = plain
                auth_file = %s
                pool_mode = %s
                default_pool_size = %s
                server_round_robin = %s
                """.formatted(PostgresServer.shared().port(), port, users, mode, size, roundRobin));
        List<String> command = new ArrayList<>(
                List.of(Installed.program("pgbouncer").orElseThrow().toString(), settings.toString()));
        if (System.getProperty("user.name").equals("root")) {
            // It refuses to run as root, and reads its files before it changes its user.
            command.addAll(1, List.of("-u", "nobody"));
        }
        Path log = sync.folder.resolve("pgbouncer.log");
        pgbouncer = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        await().untilAsserted(() -> assertThat(Sync.text(log)).contains("process up"));
        sync.set("databases.source.url", url(sync.source)).set("databases.target.url", url(sync.target));
    }
}
