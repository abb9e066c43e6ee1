package dev.recordferry.app.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.storage.S3Server;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Jar;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three real processes, with PostgreSQL and S3. */
class ClusterIT {
    private static final String STEP = "- bean: {ref: \"job-{{name}}\", method: fire}";

    private final List<Jar> nodes = new ArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void killNodes() {
        nodes.forEach(Jar::close);
    }

    @Test
    void nodesShareTheFiringsAndTakeOverFromOneThatIsKilledInMidRun() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder);
                TestDatabase meeting = PostgresServer.shared().newDatabase("owner")) {
            sync.both("CREATE TABLE orders (id int PRIMARY KEY, note text)");
            sync.source.run("INSERT INTO orders SELECT i, 'first' FROM generate_series(1, 1000) i");
            sync.useS3(S3Server.shared(), S3Server.shared().endpoint());
            sync.database("meeting", meeting).set("cluster.database", "meeting");
            sync.exporter("cron", "0/2 * * * * ?").importer("cron", "0/2 * * * * ?");
            sync.editRoute("schedule.yaml", STEP, """
                    - log: "Begins {{name}} for ${header.scheduledFireTime}"
                              %s
                              - log: "Ends {{name}}"
                    """.formatted(STEP));
            for (int i = 0; i < 3; i++) {
                nodes.add(sync.start(List.of("-Xmx128m"), "run"));
            }

            soon().untilAsserted(() -> assertThat(nodes)
                    .allSatisfy(node -> assertThat(node.output()).contains("Joined through meeting", "Ends ")));
            soon().untilAsserted(sync::assertSame);

            try (Sql holder = sync.target.open()) {
                holder.run("BEGIN; LOCK TABLE orders IN SHARE MODE");
                sync.source.run("UPDATE orders SET note = 'second' WHERE id % 2 = 0; DELETE FROM orders WHERE id < 10");
                soon().until(() ->
                        holder.exists("SELECT FROM pg_locks WHERE NOT granted AND relation = 'orders'::regclass"));
                assertThat(nodes.stream().flatMap(node -> lines(node, "Begins ").stream()))
                        .hasSizeGreaterThan(3)
                        .doesNotHaveDuplicates();
                List<Jar> importing = nodes.stream()
                        .filter(node -> lines(node, "Begins importer").size()
                                > lines(node, "Ends importer").size())
                        .toList();
                assertThat(importing).hasSize(1);
                importing.get(0).close();
                nodes.removeAll(importing);
            }

            soon().untilAsserted(() -> assertThat(nodes)
                    .anySatisfy(node -> assertThat(node.output()).containsPattern("importer primary.*Taking over")));
            soon().untilAsserted(sync::assertSame);

            nodes.get(0).stop().succeeded();
            sync.source.run("INSERT INTO orders VALUES (0, 'third')");
            soon().untilAsserted(sync::assertSame);
            nodes.get(1).stop().succeeded();
            assertThat(nodes)
                    .allSatisfy(node -> assertThat(node.output())
                            .doesNotContain("Failed", "Cannot", "JobStore", "\tat ", PostgresServer.PASSWORD));
        }
    }

    private static List<String> lines(Jar node, String start) {
        return node.output()
                .lines()
                .filter(line -> line.contains(start))
                .map(line -> line.substring(line.indexOf(start)))
                .toList();
    }

    private static ConditionFactory soon() {
        return await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(500));
    }
}
