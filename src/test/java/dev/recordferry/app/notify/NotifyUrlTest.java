package dev.recordferry.app.notify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.recordferry.app.Ferry;
import dev.recordferry.app.Schedules;
import dev.recordferry.app.camel.RouteFiles;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each command has a notifier of its own, as a process that cron starts does. */
class NotifyUrlTest extends SyncTest {
    private static final String DOWN = "jdbc:postgresql://127.0.0.1:" + TestWebhook.closedPort() + "/none";
    private static final Path RELEASED = Path.of("src/test/resources/released/routes/failure.yaml");

    private final TestWebhook webhook = new TestWebhook();

    @Override
    protected Sync newSync(Path folder) {
        Sync made = new Sync(Engine.H2, folder).set("notify.url", webhook.url());
        made.source.run("CREATE TABLE item (id int PRIMARY KEY, n int); INSERT INTO item VALUES (1, 1)");
        return made;
    }

    @AfterEach
    void stopWebhook() {
        webhook.close();
    }

    private void failThenRecover(String command, String database) {
        for (int i = 0; i < 2; i++) {
            sync.command(command, "--set", "databases." + database + ".url=" + DOWN)
                    .failed(1, "Cannot connect");
        }
        sync.command(command, "--dry-run").succeeded();
        assertThat(webhook.events()).last().asString().endsWith("failed");
        sync.command(command).succeeded();
        sync.command(command).succeeded();
    }

    @Test
    void aFailureAndItsRecoveryArePostedOnceEachEvenIfTheTargetCannotRecordThem() {
        failThenRecover("export", "source");
        failThenRecover("import", "target");

        assertThat(webhook.events())
                .containsExactly(
                        "exporter primary failed",
                        "exporter primary recovered",
                        "importer primary failed",
                        "importer primary recovered");
        JsonNode first = webhook.posts.get(0);
        assertThat(first.fieldNames()).toIterable().containsExactly("part", "status", "text", "time");
        assertThat(first.get("text").asText()).startsWith("RecordFerry: exporter primary failed. Cannot connect");
        assertThat(Instant.parse(first.get("time").asText())).isBeforeOrEqualTo(Instant.now());
    }

    @Test
    void theRunLogCarriesAFailureFromOneHostToTheNext() {
        target.run("CREATE TABLE other (id int PRIMARY KEY)");
        sync.importer("createTables", false).export();
        // Each URL has local files of its own, as each host has.
        for (String host : List.of("a", "b")) {
            sync.set("notify.url", webhook.url() + "?" + host);
            sync.command("export", "--set", "databases.source.url=" + DOWN).failed(1);
            sync.command("import").failed(1, "no table");
        }
        target.run("CREATE TABLE item (id int PRIMARY KEY, n int)");
        for (String host : List.of("c", "a")) {
            sync.set("notify.url", webhook.url() + "?" + host).ferry();
        }
        assertThat(webhook.events())
                .containsExactly(
                        "exporter primary failed",
                        "importer primary failed",
                        "exporter primary recovered",
                        "importer primary recovered");
    }

    @Test
    void aScheduledRunPostsTheRecoveryOfAFailureBeforeItsStart() {
        sync.command("export", "--set", "databases.source.url=" + DOWN).failed(1);
        try (Ferry ferry = new Ferry(sync.exporter("cron", "* * * * * ?").settings(), title -> line -> {})) {
            Schedules schedules = ferry.schedule(null);
            await().atMost(Duration.ofMinutes(1)).until(() -> webhook.posts.size() > 1);
            assertThat(schedules.stop(Duration.ofMinutes(1))).isTrue();
        }
        assertThat(webhook.events()).containsExactly("exporter primary failed", "exporter primary recovered");
    }

    @Test
    void aFollowerThatFailsAtEachStartIsPostedOnce() {
        String url = "mongodb://127.0.0.1:" + TestWebhook.closedPort() + "/shop?serverSelectionTimeoutMS=300";
        sync.set("databases.shop.url", url)
                .set("followers.orders.database", "shop")
                .set("followers.orders.collection", "orders");
        sync.command("follow").failed(1);
        sync.command("follow").failed(1);
        assertThat(webhook.events()).containsExactly("follower orders failed");
        assertThat(webhook.posts.get(0).get("text").asText()).contains("the server is down");
    }

    @Test
    void namesStayTextAndRowsStayOut() {
        source.run("CREATE TABLE \"<!channel>&\" (id varchar(20) PRIMARY KEY, n int);"
                + "INSERT INTO \"<!channel>&\" VALUES ('MARKER', 7)");
        target.run("CREATE TABLE \"<!channel>&\" (id varchar(20) PRIMARY KEY, n int CHECK (n < 5))");
        target.run("CREATE TABLE item (id int PRIMARY KEY, n int)");
        sync.command("sync").failed(1, "MARKER");
        assertThat(webhook.posts).hasSize(1);
        assertThat(webhook.posts.get(0).get("text").asText())
                .contains("&lt;!channel&gt;&amp;")
                .doesNotContain("<", "MARKER");
    }

    @Test
    void anEditedCopyOfTheReleasedRouteNotifiesAndItsOwnStepsSeeOnlyFailures() throws IOException {
        assertThat(RouteFiles.isUnedited("failure.yaml", RELEASED)).isTrue();
        String step = "- to: {uri: \"file:" + sync.folder + "?fileName=told.txt&fileExist=Append\"}";
        sync.write("routes/failure.yaml", Files.readString(RELEASED).replace("# - to: {uri: \"file:failures\"}", step));
        sync.command("export", "--set", "databases.source.url=" + DOWN).failed(1);
        sync.export();
        assertThat(webhook.events()).containsExactly("exporter primary failed", "exporter primary recovered");
        assertThat(Files.readString(sync.folder.resolve("told.txt"))).containsOnlyOnce("exporter primary");
    }

    @Test
    void aBrokenRouteFileDoesNotSilenceTheWebhook() {
        sync.write("routes/failure.yaml", "- routeTemplate: [");
        sync.command("export", "--set", "databases.source.url=" + DOWN).failed(1);
        sync.export();
        assertThat(webhook.events()).containsExactly("exporter primary failed", "exporter primary recovered");
    }

    @Test
    void aWebhookThatFailsHarmsNoRunShowsNoUrlAndIsTriedAgain() {
        try (TestWebhook elsewhere = new TestWebhook()) {
            webhook.status = 307;
            webhook.location = elsewhere.url();
            String output = sync.command("export", "--verbose", "--set", "databases.source.url=" + DOWN)
                            .says("Cannot connect", "The notification was not sent", "HTTP 307, a redirect")
                            .output()
                    + sync.export("--verbose").says("HTTP 307").output()
                    + sync.command("check", "--verbose").output();
            assertThat(output).doesNotContain(TestWebhook.TOKEN);
            assertThat(elsewhere.posts).isEmpty();
        }
        webhook.status = 200;
        webhook.posts.clear();
        sync.export();
        sync.export();
        assertThat(webhook.events()).containsExactly("exporter primary recovered");
    }

    @Test
    void aBadUrlIsRefusedWithoutBeingShown() {
        for (String url : List.of(
                "127.0.0.1/SECRET",
                "ftp://127.0.0.1/SECRET",
                "https:///SECRET",
                "http://127.0.0.1/a SECRET",
                "http://127.0.0.1:99999/SECRET",
                "http://me:SECRET@127.0.0.1/")) {
            assertThat(sync.set("notify.url", url)
                            .command("check", "--verbose")
                            .says("1 mistake", "recordferry.notify.url")
                            .output())
                    .doesNotContain("SECRET");
        }
    }
}
