package dev.recordferry.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Jar;
import dev.recordferry.testing.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of the docs, through the built jar, on an H2 with its default of upper-case names. */
class HistoryIT {
    @TempDir
    Path folder;

    @Test
    void theExampleLeavesATimeline() throws Exception {
        String url = "jdbc:h2:" + folder.resolve("shop");
        try (Connection connection = DriverManager.getConnection(url, "sa", "pw");
                Statement statement = connection.createStatement()) {
            statement.execute(Files.readString(Path.of("examples/history/shop.sql")));
        }
        Files.writeString(
                folder.resolve("application.properties"),
                "recordferry.databases.shop.url=" + url
                        + "\nrecordferry.databases.shop.user=sa\nrecordferry.databases.shop.password=pw\n");
        history("enable", "shop", "customer", "--exclude", "password_hash");

        Process example = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        "target/recordferry.jar",
                        "examples/history/MoveCustomer.java",
                        url,
                        "sa",
                        "pw")
                .redirectErrorStream(true)
                .start();
        String said = new String(example.getInputStream().readAllBytes(), UTF_8);
        assertThat(example.waitFor()).as(said).isZero();

        Result shown = history("show", "shop", "customer", "1")
                .says(
                        "alice update ID=1\n CITY: NULL → 'Paris'",
                        "bob update ID=1\n NAME: 'Ada' → 'Ada L.'\n CITY: 'Paris' → NULL");
        assertThat(shown.output()).doesNotContain("not-for-history");
    }

    private Result history(String... words) {
        try (Jar jar = Jar.start(folder, List.of(), List.of(ArrayUtils.insert(0, words, "history")))) {
            return jar.await().succeeded();
        }
    }
}
