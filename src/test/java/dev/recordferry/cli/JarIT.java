package dev.recordferry.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.storage.S3Server;
import dev.recordferry.testing.Jar;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The built jar, as a user runs it. */
class JarIT extends SyncTest {
    private static final String ITEMS =
            "CREATE TABLE item (id int PRIMARY KEY, name text); INSERT INTO item VALUES (1, 'a'), (2, 'b')";

    @Test
    void theDemoRunsTwiceInAnEmptyFolder() {
        for (int i = 0; i < 2; i++) {
            Result demo = Jar.start(sync.folder, List.of(), List.of("demo")).await();
            demo.succeeded().says("{\"id\":1000}", "The target matches run 2", "recordferry-demo");
            demo.says("paid 997", "shipped 2", "customers created, 3 inserted", "orders created, 15 inserted");
            assertThat(demo.output()).doesNotContainIgnoringCase("camel").doesNotContain("SLF4J", "WARN");
        }
    }

    @Test
    void anEditedCopyOfARouteTakesEffect() {
        source.run(ITEMS);
        String step = "- bean: {ref: \"{{name}}\", method: stage}";
        String added = "- log: 'passing ${body}'\n- script: {simple: \"${body.rows[0].set('name', 'edited')}\"}\n";
        sync.editRoute("import.yaml", step, added.replace("\n", "\n" + " ".repeat(16)) + step);
        sync.export();

        sync.start(List.of(), "import").await().succeeded().says("passing 2 rows of item");

        assertThat(target.rows("SELECT name FROM item ORDER BY id")).containsExactly("edited", "b");
    }

    @Test
    void separateProcessesKeepTheirSchedulesThroughS3WhileAnotherPipelineFails() {
        source.run(ITEMS);
        sync.useS3(S3Server.shared(), S3Server.shared().endpoint());
        sync.set("databases.down.url", "jdbc:postgresql://127.0.0.1:1/none");
        for (String name : List.of("broken", "elsewhere")) {
            Map.of("database", "down", "storage", "transfer", "pathPrefix", name, "cron", "* * * * * ?")
                    .forEach((key, value) -> sync.set("exporters." + name + "." + key, value));
        }
        sync.set("exporters.elsewhere.taskHost", "192.0.2.77").exporter("cron", "* * * * * ?");
        try (Jar exporter = sync.start(List.of(), "run");
                Jar importer = sync.exporter("enabled", false)
                        .importer("cron", "* * * * * ?")
                        .start(List.of(), "run", "primary")) {
            await().atMost(Duration.ofMinutes(2)).ignoreExceptions().untilAsserted(sync::assertSame);
            source.run("UPDATE item SET name = 'later'; DELETE FROM item WHERE id = 1");
            await().atMost(Duration.ofMinutes(2)).untilAsserted(sync::assertSame);

            exporter.stop()
                    .succeeded()
                    .says(
                            "exporter primary: Published run 2",
                            "exporter broken: Failed. Cannot connect",
                            "not this host",
                            "Stopped.");
            importer.stop().succeeded().says("importer primary: Imported run 2", "Stopped.");
            assertThat(exporter.output()).containsOnlyOnce("exporter elsewhere").doesNotContain("No changes");
            assertThat(sync.folder.resolve("tmp")).isEmptyDirectory();
        }
    }

    @Test
    void aTableLargerThanTheHeapGoesThroughAndARowTooLargeIsRefused() {
        source.run(
                "CREATE TABLE big AS SELECT n AS id, repeat(md5(n::text), 8) AS body FROM generate_series(1, 400000) n; ALTER TABLE big ADD PRIMARY KEY (id)");
        List<String> small = List.of("-Xmx48m");
        sync.start(small, "export").await().succeeded();
        source.run("UPDATE big SET body = 'changed' WHERE id % 2 = 0");
        for (String command : List.of("export", "import", "verify")) {
            sync.start(small, command).await().succeeded();
        }
        assertThat(target.value("SELECT count(*) FROM big WHERE body = 'changed'"))
                .isEqualTo("200000");

        source.run("INSERT INTO big VALUES (0, repeat('x', 7000000))");
        sync.start(small, "export").await().failed(1, "A row of big is larger than", "-Xmx");
        source.run("UPDATE big SET body = repeat('x', 70000000) WHERE id = 0");
        sync.start(small, "export").await().failed(1, "heap", "-Xmx");
    }
}
