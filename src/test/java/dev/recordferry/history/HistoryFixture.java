package dev.recordferry.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.recordferry.cli.Console;
import dev.recordferry.cli.Main;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.TestDatabase;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A database named {@code shop}, alone in its settings. */
abstract class HistoryFixture {
    private static final ObjectMapper JSON = new ObjectMapper();

    TestDatabase db;
    Path folder;

    abstract Engine engine();

    @BeforeEach
    final void open(@TempDir Path temporary) throws IOException {
        folder = temporary;
        db = engine().target(folder);
        Files.writeString(folder.resolve("application.properties"), """
                recordferry.databases.shop.url=%s
                recordferry.databases.shop.user=%s
                recordferry.databases.shop.password=%s
                """.formatted(
                        db.url() + (engine() == Engine.H2 ? ";DB_CLOSE_DELAY=-1" : ""), db.user(), db.password()));
    }

    @AfterEach
    final void close() {
        if (db != null) {
            if (engine() == Engine.H2) {
                db.run("SET DB_CLOSE_DELAY 0");
            }
            db.close();
        }
    }

    Result command(String... words) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text, true);
        String[] all = ArrayUtils.insert(
                0, words, "-c", folder.resolve("application.properties").toString());
        return new Result(Main.run(new Console(out, out, false), all), text.toString());
    }

    Result history(String verb, String... words) {
        return command(ArrayUtils.insert(0, words, "history", verb, "shop"));
    }

    Result enable(String... words) {
        return history("enable", words).succeeded();
    }

    Result revert(String table, String key, String time) {
        return history("revert", table, key, time).succeeded();
    }

    /** The row as JSON, with apostrophes for quotes. */
    String at(String table, String key, String time) {
        return history("at", table, key, time, "--json")
                .succeeded()
                .output()
                .strip()
                .replace('"', '\'');
    }

    List<JsonNode> json(String... words) {
        return history("show", ArrayUtils.add(words, "--json"))
                .succeeded()
                .output()
                .lines()
                .map(line -> Scratch.io(() -> JSON.readTree(line)))
                .toList();
    }

    /** Each as its operation, key and old values, with apostrophes for quotes. */
    List<String> entries(String... words) {
        return json(words).stream()
                .map(entry -> (entry.get("operation").asText() + " " + entry.get("key") + " " + entry.get("old"))
                        .replace('"', '\''))
                .toList();
    }

    List<String> authors(String table) {
        return json(table).stream()
                .map(entry -> entry.get("author").asText().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Servers run on this machine, and so share its clock. */
    static String now() {
        return Instant.now().toString();
    }

    /** The name of the only history table. */
    String log() {
        return db.value("SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'recordferry_history%'"
                + (engine() == Engine.MARIADB ? " AND table_schema = DATABASE()" : ""));
    }
}
