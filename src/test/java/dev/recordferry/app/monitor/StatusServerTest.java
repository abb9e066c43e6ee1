package dev.recordferry.app.monitor;

import static dev.recordferry.app.monitor.Served.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.app.Ferry;
import dev.recordferry.config.Settings;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

class StatusServerTest extends SyncTest {
    private static final String TOKEN = "0123456789abcdef-token";

    private final HttpClient client = HttpClient.newHttpClient();
    private int port;

    private HttpResponse<String> get(String path, String token) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .header("Authorization", "Bearer " + token)
                .build();
        return client.send(request, HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void aProcessThatMadeNoRunGivesTheVerdictOfTheStatusCommand() throws Exception {
        source.run("CREATE TABLE item (id int PRIMARY KEY); INSERT INTO item VALUES (1)");
        sync.ferry();
        try (ServerSocket free = Served.listener()) {
            port = free.getLocalPort();
        }
        Settings settings = sync.set("http.port", port).set("http.token", TOKEN).settings();
        try (Ferry ferry = new Ferry(settings, title -> line -> {});
                StatusServer ignored = new StatusServer(settings.http().orElseThrow(), ferry, null, line -> {})) {
            eventually(() -> assertThat(get("/health", "").statusCode()).isEqualTo(200));
            assertThat(get("/", TOKEN).body())
                    .contains("Imported run 1")
                    .containsIgnoringCase("nothing needs attention");
            assertThat(get("/metrics", TOKEN).body())
                    .containsPattern("recordferry_last_success_timestamp_seconds\\{kind=\"exporter\".*} [1-9]")
                    .containsPattern("recordferry_last_success_timestamp_seconds\\{kind=\"importer\".*} [1-9]");

            sync.command("export", "--set", "exporters.primary.tables.item.where=nonsense")
                    .failed(1);

            eventually(() -> assertThat(get("/metrics", TOKEN).body())
                    .contains("recordferry_healthy{kind=\"exporter\",name=\"primary\"} 0.0")
                    .contains("recordferry_healthy{kind=\"importer\",name=\"primary\"} 0.0"));
            assertThat(get("/health", "").statusCode()).isEqualTo(503);
            assertThat(get("/", TOKEN).body()).contains("2 need attention");
            sync.command("status").failed(1, "2 need attention");
            assertThat(get("/live", "").statusCode()).isEqualTo(200);
        }
    }
}
