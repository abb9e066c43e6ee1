package dev.recordferry.app.monitor;

import static dev.recordferry.app.monitor.Served.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.recordferry.testing.Jar;
import dev.recordferry.testing.MongoServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** What the built jar shows of itself while it runs. */
class StatusPageIT extends SyncTest {
    private static final String TOKEN = "0123456789abcdef-token";

    @Test
    void thePageShowsRunsAndErrorsAsTextAndNoRow() throws IOException {
        sync.both("CREATE TABLE \"<img src=x>\" (id text PRIMARY KEY, n int)");
        source.run("INSERT INTO \"<img src=x>\" VALUES ('a', 1), ('b', 2)");
        target.run("ALTER TABLE \"<img src=x>\" ADD CONSTRAINT \"<b>small\" CHECK (n < 10)");
        sync.exporter("cron", "* * * * * ?").importer("cron", "* * * * * ?").importer("maxLag", "1h");
        sync.write("backfills/fill.yaml", "database: target\nselect: SELECT 1 AS id\nexecute: SELECT :id\n");
        sync.editRoute("failure.yaml", "# - to:", "- log: 'passing on'\n          - to:");
        try (Served served = new Served(sync, "--log-format", "json")) {
            eventually(() ->
                    assertThat(served.get("/health")).startsWith("HTTP/1.1 200").endsWith("\r\n\r\nok\n"));
            source.run("INSERT INTO \"<img src=x>\" VALUES ('private-key', 77)");
            eventually(() -> assertThat(served.get("/")).contains("do not fit", "failing"));

            assertThat(served.get("/"))
                    .contains("exporter primary", "importer primary", "backfill fill", "default-src 'none'")
                    .contains(">&lt;img src=x&gt;</th>", "1 new or changed", "violating the constraint &lt;b&gt;small")
                    .contains("Published full run 1", "<td>2 sent in full</td>")
                    .doesNotContain("<img", "<b>small", "unsafe-", "private-key");
            String run = StringUtils.substringBetween(served.get("/"), "id=\"run-exporter-primary-", "\"");
            assertThat(served.get("/?run=" + run)).contains(run + "\" open>");
            assertThat(served.get("/status.js")).startsWith("HTTP/1.1 200").contains("text/javascript");
            assertThat(served.get("/status.css")).startsWith("HTTP/1.1 200").contains("text/css");
            assertThat(served.get("/metrics"))
                    .contains("recordferry_runs_total{kind=\"exporter\",name=\"primary\",outcome=\"done\"} 2.0")
                    .contains("recordferry_rows_total{kind=\"exporter\",name=\"primary\"} 3.0")
                    .contains("recordferry_rows_total{kind=\"importer\",name=\"primary\"} 2.0")
                    .contains("recordferry_lag_seconds{kind=\"importer\"", "recordferry_run_duration_seconds_sum{")
                    .containsPattern("outcome=\"failed\"} [1-9]")
                    .containsPattern("recordferry_last_success_timestamp_seconds\\{kind=\"exporter\".*} [1-9]");
            assertThat(served.ask("GET /", "example.org")).startsWith("HTTP/1.1 403");
            assertThat(served.ask("POST /", "127.0.0.1")).startsWith("HTTP/1.1 405");

            List<String> entries = new ArrayList<>();
            for (String line : served.jar.stop().succeeded().output().lines().toList()) {
                JsonNode entry = new JsonMapper().readTree(line);
                entries.add(
                        entry.get("level").asText() + "|" + entry.path("part").asText() + "|"
                                + entry.get("message").asText());
            }
            assertThat(entries).contains("info||passing on").noneMatch(entry -> entry.startsWith("debug"));
            assertThat(entries)
                    .anyMatch(entry -> entry.startsWith("error|importer primary|Failed. Some rows")
                            && entry.contains("private-key"));
            assertThat(failures())
                    .contains("importer primary failed. Some rows do not fit")
                    .doesNotContain("private-key");
        }
    }

    @Test
    void healthFailsPastMaxLagAndAllElseNeedsTheTokenWhileADatabaseHangs() throws IOException {
        source.run("CREATE TABLE item (id int PRIMARY KEY)");
        sync.ferry();
        try (ServerSocket silent = Served.listener()) {
            sync.set("databases.silent.url", "jdbc:postgresql://127.0.0.1:" + silent.getLocalPort() + "/none");
            Map.of("database", "silent", "storage", "transfer", "pathPrefix", "shop")
                    .forEach((key, value) -> sync.set("importers.hung." + key, value));
            try (Served served = new Served(sync.set("http.token", TOKEN).importer("maxLag", "1s"))) {
                String bearer = "Authorization: Bearer " + TOKEN;
                eventually(() -> assertThat(served.get("/", bearer))
                        .contains("lagging", "importer hung")
                        .doesNotContain(TOKEN));
                assertThat(served.get("/health")).startsWith("HTTP/1.1 503").endsWith("\r\n\r\nfailing\n");
                for (String path : List.of("/", "/metrics", "/status.css", "/status.js", "/health/more")) {
                    assertThat(served.get(path)).startsWith("HTTP/1.1 401").contains("Basic realm");
                    assertThat(served.get(path, bearer + "x")).startsWith("HTTP/1.1 401");
                }
                assertThat(served.get("/", "Authorization: Basic !")).startsWith("HTTP/1.1 401");
                String basic =
                        "Authorization: Basic " + Base64.getEncoder().encodeToString(("me:" + TOKEN).getBytes(UTF_8));
                assertThat(served.ask("GET /metrics", "example.org", basic))
                        .contains("recordferry_healthy{kind=\"importer\",name=\"primary\"} 0.0");

                sync.importRuns("primary", "--to", "1");
                eventually(() -> assertThat(served.get("/", bearer)).contains("held at run 1"));
                assertThat(served.get("/health")).as("while the other hangs").startsWith("HTTP/1.1 503");
                eventually(() -> assertThat(served.get("/metrics", bearer))
                        .contains("recordferry_held{kind=\"importer\",name=\"primary\"} 1.0")
                        .contains("recordferry_healthy{kind=\"importer\",name=\"primary\"} 1.0")
                        .contains("recordferry_healthy{kind=\"importer\",name=\"hung\"} 0.0"));

                sync.command("run").failed(1, "Cannot listen on 127.0.0.1:" + served.port, "recordferry.http.port");
            }
        }
    }

    @Test
    void aFailedFollowerFailsHealthAndReachesTheFailureRoute() throws IOException {
        MongoServer mongo = MongoServer.shared();
        var database = mongo.newDatabase();
        database.createView("orders", "other", List.of());
        sync.set("databases.shop.url", mongo.url(database))
                .set("followers.orders.database", "shop")
                .set("followers.orders.collection", "orders");
        sync.exporter("enabled", false).importer("enabled", false);
        sync.editRoute("failure.yaml", "# - to:", "- to:");
        try (Served served = new Served(sync)) {
            eventually(() -> assertThat(served.get("/health")).startsWith("HTTP/1.1 503"));
            eventually(() -> assertThat(failures()).containsOnlyOnce("follower orders failed."));
            eventually(() -> assertThat(served.get("/")).contains("follower orders", ">failed<"));
        }
    }

    @Test
    void aPortAloneKeepsRunUp() throws IOException {
        int port;
        try (ServerSocket free = Served.listener()) {
            port = free.getLocalPort();
        }
        sync.write("application.properties", "recordferry.http.port=" + port);
        try (Jar jar = Jar.start(sync.folder, List.of(), List.of("run"))) {
            eventually(() -> assertThat(IOUtils.toString(URI.create("http://127.0.0.1:" + port + "/"), UTF_8))
                    .contains("have no exporter"));
            assertThat(jar.alive()).isTrue();
        }
    }

    private String failures() {
        return FileUtils.listFiles(sync.folder.resolve("failures").toFile(), null, false).stream()
                .map(file -> Sync.text(file.toPath()))
                .collect(joining("\n"));
    }
}
