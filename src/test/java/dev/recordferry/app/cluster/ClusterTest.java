package dev.recordferry.app.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.Schedules;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nodes in this JVM. Their exporters read the cluster's own database. */
class ClusterTest {
    private static final String OFTEN = "* * * * * ?";
    private static final String NEVER = "0 0 0 1 1 ? 2099";
    private static final String CRONS = "SELECT cron_expression FROM recordferry_qrtz_cron_triggers";

    private final PostgresServer.Database database = PostgresServer.shared().newDatabase("owner");
    private final List<Ferry> ferries = new ArrayList<>();

    @TempDir
    Path folder;

    private record Node(Ferry ferry, Schedules schedules, List<String> lines) {
        void awaitLine(String words) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(lines).anyMatch(line -> line.contains(words)));
        }

        void stop() {
            assertThat(schedules.stop(Duration.ofMinutes(1))).isTrue();
        }
    }

    /** @param more keys without {@code recordferry.}, each followed by its value */
    private Node start(String exporter, String cron, String... more) {
        Map<String, String> settings = new HashMap<>();
        List<String> pairs = new ArrayList<>(List.of(
                "databases.db.url", database.url(),
                "databases.db.user", database.user(),
                "databases.db.password", database.password(),
                "cluster.database", "db",
                "storages.s.url", "bucket"));
        Map.of("database", "db", "storage", "s", "pathPrefix", exporter, "cron", cron)
                .forEach((key, value) -> pairs.addAll(List.of("exporters." + exporter + "." + key, value)));
        pairs.addAll(List.of(more));
        for (int i = 0; i < pairs.size(); i += 2) {
            settings.put("recordferry." + pairs.get(i), pairs.get(i + 1));
        }
        List<String> lines = new CopyOnWriteArrayList<>();
        Ferry ferry = new Ferry(SettingsFile.of(folder, settings), title -> lines::add);
        ferries.add(ferry);
        return new Node(ferry, ferry.schedule(null), lines);
    }

    @AfterEach
    void close() {
        ferries.forEach(Ferry::close);
        database.close();
    }

    @Test
    void theLastNodeToStartSetsTheCronAndOneThatStopsLeavesItInPlace() {
        database.run("CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1)");
        Node old = start("e", NEVER);
        Node updated = start("e", OFTEN);
        updated.awaitLine("another schedule");
        updated.stop();

        old.lines().clear();
        database.run("INSERT INTO orders VALUES (2)");
        old.awaitLine("orders");

        assertThat(database.rows(CRONS)).containsExactly(OFTEN);
        old.stop();
        assertThat(database.rows("SELECT count(*) FROM recordferry_qrtz_fired_triggers WHERE state = 'EXECUTING'"))
                .containsExactly("0");
    }

    /** What is stored here, a later release must go on reading. */
    @Test
    void onlyPipelinesThatAreAlikeShareASchedule() {
        start("e", NEVER);
        List<String> first = database.rows("SELECT xmin, * FROM recordferry_qrtz_triggers");
        start("e", NEVER);
        assertThat(database.rows("SELECT xmin, * FROM recordferry_qrtz_triggers"))
                .isEqualTo(first);

        start("e", NEVER, "exporters.e.pathPrefix", "elsewhere");
        start("other", NEVER);
        start("pinned", NEVER, "exporters.pinned.taskHost", "127.0.0.1");

        String job = "|run|recordferry|dev.recordferry.app.ClusterFiring|t|t";
        assertThat(database.rows("""
                SELECT left(sched_name, -37), job_name, job_group, job_class_name, is_nonconcurrent, requests_recovery
                FROM recordferry_qrtz_job_details"""))
                .containsExactlyInAnyOrder("v1/exporter-e" + job, "v1/exporter-e" + job, "v1/exporter-other" + job);
    }

    @Test
    void aNodeWaitsForItsDatabaseAtTheStartAndLater() {
        database.run("CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1)");
        try (TestDatabase other = PostgresServer.shared().newDatabase("reader")) {
            String allow = "ALTER DATABASE " + database.name() + " ALLOW_CONNECTIONS ";
            other.run(allow + false);
            Node node = start("e", OFTEN);
            node.awaitLine("Cannot use the cluster's database db");
            other.run(allow + true);
            node.awaitLine("Joined");
            node.awaitLine("orders");

            try (Sql kept = database.open()) {
                node.lines().clear();
                other.run(allow + false);
                other.run("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + database.name()
                        + "' AND application_name = 'recordferry-cluster'");
                node.awaitLine("keeps trying");
                kept.run("INSERT INTO orders VALUES (2)");
            }
            other.run(allow + true);
            node.awaitLine("is back");
            node.awaitLine("orders");
            node.stop();
            assertThat(node.lines())
                    .anyMatch(line -> line.startsWith("Left out by default: recordferry_qrtz_"))
                    .noneMatch(line -> line.contains(PostgresServer.PASSWORD));
        }
    }

    @Test
    void tablesThatAreLostAreMadeAgain() {
        start("e", NEVER);
        String tables =
                "SELECT string_agg(tablename, ', ' ORDER BY tablename) FROM pg_tables WHERE schemaname = 'public'";
        String before = database.value(tables);

        await().ignoreExceptions().untilAsserted(() -> database.run("DROP TABLE " + before));

        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(database.rows(CRONS)).containsExactly(NEVER));
        assertThat(database.value(tables)).isEqualTo(before);
    }

    @Test
    void aRunThatAStoppingNodeGivesUpGoesToAnother() {
        database.run("CREATE TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (1)");
        try (Sql holder = database.open()) {
            holder.run("BEGIN; LOCK TABLE orders");
            Node leaving = start("e", OFTEN);
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            holder.exists("SELECT FROM pg_locks WHERE NOT granted AND relation = 'orders'::regclass"));
            Node staying = start("e", NEVER);

            assertThat(leaving.schedules().stop(Duration.ZERO)).isFalse();
            leaving.ferry().interrupt();
            holder.run("COMMIT");
            leaving.stop();

            staying.awaitLine("Taking over");
            staying.stop();
        }
    }

    @Test
    void mistakesStopTheStartAndShowNoPassword() {
        assertThatThrownBy(() -> start("e", NEVER, "databases.db.password", "not-this-one"))
                .isInstanceOf(FerryException.class)
                .hasMessageContaining("Check recordferry.databases.db.user and .password")
                .hasMessageNotContaining("not-this-one");
        assertThatThrownBy(() -> start("e", NEVER, "databases.db.user", "reader"))
                .hasMessageContaining("create and write the tables recordferry_qrtz_*");
        assertThatThrownBy(
                        () -> start("e", NEVER, "databases.db.url", "jdbc:postgresql://127.0.0.1:x/db?password=hush"))
                .isInstanceOf(SettingsException.class)
                .hasMessageNotContaining("hush");
        for (String url : List.of("jdbc:h2:./h2", "jdbc:mariadb://127.0.0.1:1/db", "mongodb://127.0.0.1:1/db")) {
            assertThatThrownBy(() -> start("e", NEVER, "databases.c.url", url, "cluster.database", "c"))
                    .isInstanceOf(SettingsException.class)
                    .hasMessageContaining("PostgreSQL only");
        }
    }

    @Test
    void checkTriesTheClustersDatabaseAndLeavesNothing() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run("CREATE TABLE orders (id int PRIMARY KEY)");
            sync.database("meeting", database).set("cluster.database", "meeting");

            sync.command("check").succeeded().says("This node can join.");
            assertThat(database.rows("SELECT tablename FROM pg_tables WHERE tablename LIKE 'recordferry%'"))
                    .isEmpty();

            sync.set("cluster.database", "source");
            sync.command("check").failed(1, "must be able to create and write the tables recordferry_qrtz_*");
        }
    }
}
