package dev.recordferry.backfill;

import static java.util.stream.Collectors.joining;

import dev.recordferry.backfill.sql.JdbcProxies;
import dev.recordferry.cli.Console;
import dev.recordferry.cli.Main;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.TestDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.commons.lang3.ArrayUtils;

/** A folder whose settings have nothing but the database {@code shop}, with the table {@code item} and the task {@code t}. */
final class Workplace implements AutoCloseable {
    static final String COUNT_UP = "UPDATE item SET n = n + 1 WHERE id = :id";

    final Path folder;
    final TestDatabase database;

    Workplace(TestDatabase database, Path folder) {
        this.folder = folder;
        this.database = database;
        write("application.properties", """
                recordferry.databases.shop.url=%s
                recordferry.databases.shop.user=%s
                recordferry.databases.shop.password=%s
                """.formatted(database.url(), database.user(), database.password()));
    }

    void items(int count) {
        database.run(
                "CREATE TABLE item (id INT PRIMARY KEY, n INT NOT NULL DEFAULT 0, note VARCHAR(50)); INSERT INTO item (id) VALUES "
                        + IntStream.rangeClosed(1, count)
                                .mapToObj(id -> "(" + id + ")")
                                .collect(joining(", ")));
    }

    /** How many items were counted up how often, such as {@code 1|10}. */
    List<String> counts() {
        return database.rows("SELECT n, COUNT(*) FROM item GROUP BY n ORDER BY n");
    }

    void task(String select, String execute, String... more) {
        write(
                "backfills/t.yaml",
                "database: shop\nselect: |\n" + select.indent(2) + "execute: |\n" + execute.indent(2)
                        + String.join("\n", more));
    }

    Path write(String name, String text) {
        return Scratch.io(() -> {
            Files.createDirectories(folder.resolve(name).getParent());
            return Files.writeString(folder.resolve(name), text);
        });
    }

    Result run(String... flags) {
        return command(ArrayUtils.insert(0, flags, "backfill", "t"));
    }

    Result list() {
        return command("backfill", "--list");
    }

    Result command(String... arguments) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text, true);
        int code = Main.run(
                new Console(out, out, false),
                ArrayUtils.insert(
                        0,
                        arguments,
                        "-c",
                        folder.resolve("application.properties").toString()));
        return new Result(code, text.toString());
    }

    DataSource dataSource() {
        return JdbcProxies.of(DataSource.class, call -> database.connect());
    }

    @Override
    public void close() {
        database.close();
    }
}
