package dev.recordferry.backfill;

import static dev.recordferry.backfill.Workplace.COUNT_UP;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.recordferry.api.RowProcessor;
import dev.recordferry.app.Backfill;
import dev.recordferry.backfill.sql.JdbcProxies;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Plugin;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a backfill promises on every engine. */
abstract class BackfillContract {
    protected Workplace place;
    protected TestDatabase database;
    /** Another session, which also keeps an H2 file open. */
    protected Sql other;

    abstract Engine engine();

    /** Column types, each followed by two values that are hard to carry. */
    abstract List<List<String>> values();

    /** An expression that is full of what looks like a parameter, and gives {@code :a 1} for the item 1. */
    abstract String tricky();

    @BeforeEach
    void open(@TempDir Path folder) {
        place = new Workplace(engine().target(folder), folder);
        database = place.database;
        other = database.open();
    }

    @AfterEach
    void close() {
        if (place != null) {
            other.close();
            place.close();
        }
    }

    static void countUp(Connection connection, Map<String, Object> row) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(COUNT_UP.replace(":id", row.get("ID").toString()));
        }
    }

    @Test
    void runsTheExample() throws IOException {
        Path example = Path.of("examples/backfill");
        database.run(Files.readString(example.resolve("customer.sql")));
        FileUtils.copyDirectory(
                example.resolve("backfills").toFile(),
                place.folder.resolve("backfills").toFile());
        Path sources = place.write("plugin/EmailDomain.java", Files.readString(example.resolve("EmailDomain.java")))
                .getParent();
        Files.createDirectory(sources.resolve("META-INF"));
        place.command("backfill", "email-domain").failed(2, "There is no class example.EmailDomain", "plugins/");
        Plugin.build(sources, place.folder);

        place.command("check", "full-name").succeeded().says("Checking backfill full-name", "fits its database");
        place.command("backfill", "full-name", "--dry-run")
                .succeeded()
                .says("id=2", "2 rows made 2 changes, after which 0 of them still matched");
        assertThat(database.rows("SELECT id FROM customer WHERE full_name IS NULL"))
                .hasSize(2);
        assertThatThrownBy(() -> database.rows("SELECT * FROM recordferry_backfill"))
                .isInstanceOf(Sql.Failed.class);
        place.list().succeeded().says("full-name: not run yet");

        place.command("backfill", "full-name").succeeded().says("Done: 2 rows");
        place.command("backfill", "email-domain").succeeded();

        assertThat(database.rows("SELECT full_name, email_domain FROM customer ORDER BY id"))
                .containsExactly("First Customer|example.com", "Second Customer|example.org");
        place.command("status", "--json").succeeded().says("\"name\":\"full-name\",\"phase\":\"DONE\",\"rowsDone\":2");
        assertThat(Files.readString(Path.of("docs/backfill.md")))
                .contains(Files.readString(example.resolve("backfills/full-name.yaml")));
    }

    @Test
    void bindsValuesBackExactly() {
        List<List<String>> values = values();
        List<String> columns =
                IntStream.range(0, values.size()).mapToObj(i -> "c" + i).toList();
        String definitions = IntStream.range(0, values.size())
                .mapToObj(i -> "c" + i + " " + values.get(i).get(0))
                .collect(joining(", "));
        database.run(
                "CREATE TABLE a (id INT PRIMARY KEY, %1$s); CREATE TABLE b (id INT PRIMARY KEY, %1$s); INSERT INTO a (id) VALUES (0)"
                        .formatted(definitions));
        for (int id = 1; id <= 12; id++) {
            int which = 1 + id % 2;
            other.run("INSERT INTO a VALUES (" + id + ", "
                    + values.stream().map(type -> type.get(which)).collect(joining(", ")) + ")");
        }
        for (String select : List.of("SELECT * FROM a", "SELECT * FROM a ORDER BY id DESC")) {
            database.run("DELETE FROM b");
            place.task(
                    select, "INSERT INTO b VALUES (:ID, :" + String.join(", :", columns) + ")", "cursorThreshold: 1");
            TimeZone zone = TimeZone.getDefault();
            TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
            try {
                place.run().succeeded();
            } finally {
                TimeZone.setDefault(zone);
            }
            Map<String, List<String>> content = database.content();
            assertThat(content.get(content.containsKey("b") ? "b" : "\"b\""))
                    .hasSize(13)
                    .isEqualTo(content.get(content.containsKey("a") ? "a" : "\"a\""));
        }
    }

    @Test
    void aValueKeepsItsTypeInAnExpression() {
        database.run("""
                CREATE TABLE sale (id INT PRIMARY KEY, price NUMERIC(10, 2), amount INT, a VARCHAR(9), b VARCHAR(9),
                  cents INT, total NUMERIC(10, 2), label VARCHAR(9));
                INSERT INTO sale (id, price, amount, b) VALUES (1, 1.25, 3, 'b')""");
        place.task(
                "SELECT * FROM sale",
                "UPDATE sale SET cents = :price * 100, total = :price * :amount, label = COALESCE(:a, :b) WHERE id = :id");

        place.run().succeeded();

        assertThat(database.rows("SELECT cents, total, label FROM sale")).containsExactly("125|3.75|b");
    }

    @Test
    void aWindowOrALimitDoesNotShiftAsRowsLeaveTheSelection() {
        place.items(5);
        place.task(
                "SELECT id, ROW_NUMBER() OVER (ORDER BY id) AS place FROM item WHERE n = 0",
                "UPDATE item SET n = :place WHERE id = :id",
                "key: id",
                "cursorThreshold: 2");
        place.run().succeeded();
        assertThat(database.rows("SELECT n FROM item ORDER BY id")).containsExactly("1", "2", "3", "4", "5");

        place.task(
                "SELECT id FROM item WHERE n > 0 ORDER BY id LIMIT 9 OFFSET 1",
                "UPDATE item SET n = 0 WHERE id = :id",
                "key: id",
                "cursorThreshold: 2");
        place.run("--restart").succeeded();
        assertThat(place.counts()).containsExactly("0|4", "1|1");
    }

    @Test
    void leavesSqlAsItIs() {
        place.items(1);
        place.task("SELECT id, '{{x}} ${body} :?y ?' AS Odd FROM item; -- all of them", """
                UPDATE item /* :no ' */ SET note = CONCAT(%s, ' ', :odd, ' {{z}}') -- it's :not
                WHERE id=:Id;""".formatted(tricky()));

        place.run().succeeded();

        assertThat(database.value("SELECT note FROM item")).isEqualTo(":a 1 {{x}} ${body} :?y ? {{z}}");
    }

    @Test
    void handlesRowsThatStillMatchOnceWithoutAKey() {
        place.items(25);
        int times = 0;
        for (String select : List.of(
                "SELECT n, id FROM item",
                "SELECT n, id + 0 AS id FROM item",
                "SELECT n, id FROM item ORDER BY n, id DESC")) {
            place.task(select, COUNT_UP, "batchSize: 3", "cursorThreshold: 7");

            place.run()
                    .succeeded()
                    .says(
                            times == 0 ? "in the order of id" : "temporary file",
                            "Done: 25 rows",
                            "still matches 25 rows");

            assertThat(place.counts()).containsExactly(++times + "|25");
        }
    }

    @Test
    void endsThoughEachRowBringsAnotherBelowTheEnd() {
        place.items(5);
        database.run("INSERT INTO item (id) VALUES (1000000)");
        place.task(
                "SELECT id FROM item",
                COUNT_UP + "; INSERT INTO item (id) VALUES (:id + 5)",
                "key: id",
                "cursorThreshold: 2");

        place.run().succeeded().says("1 newer row");

        assertThat(database.rows("SELECT n FROM item WHERE id <= 5 OR id = 1000000"))
                .hasSize(6)
                .containsOnly("1");
        assertThat(database.value("SELECT MAX(n) FROM item")).isEqualTo("1");
    }

    @Test
    void opensTheCursorAgainAfterTheThreshold() {
        place.items(9);
        List<Object> seen = new ArrayList<>();

        Backfill.named("t")
                .select("SELECT id, n FROM item")
                .batchSize(2)
                .cursorThreshold(3)
                .processor((connection, row) -> {
                    seen.add(row.get("n"));
                    try (Statement statement = connection.createStatement()) {
                        statement.execute("UPDATE item SET n = n + 1");
                    }
                })
                .run(place.dataSource());

        assertThat(seen).containsExactly(0, 0, 0, 3, 3, 3, 6, 6, 6);
    }

    @Test
    void namesAFailingRowAndGoesOnFromItsPlace() {
        place.items(10);
        database.run("""
                UPDATE item SET note = CASE WHEN id <= 5 THEN 'it''s' ELSE 'zü' END;
                CREATE TABLE seen (id INT PRIMARY KEY); INSERT INTO seen VALUES (8)""");
        String select = "SELECT note, id FROM item";
        place.task(select, COUNT_UP + "; INSERT INTO seen VALUES (:id)", "key: [Note, id]", "batchSize: 3");

        place.run().failed(1, "The row note=zü, id=8 failed", "committed 6 rows");
        assertThat(place.counts()).containsExactly("0|4", "1|6");
        place.list().succeeded().says("t: failed, 6 of 10 rows", "id=8 failed");

        place.task(select, COUNT_UP, "key: note, id");
        place.run().failed(2, "has changed since it handled 6 rows", "--resume", "--restart");
        place.run("--resume").succeeded().says("Resuming after note=zü, id=6", "Done: 4 rows");
        place.run().succeeded().says("nothing to do");
        assertThat(place.counts()).containsExactly("1|10");
        place.list().says("t: done, 10 rows");

        place.task(select, COUNT_UP, "key: id");
        place.run("--resume").failed(2, "key has changed");
        place.run("--restart").succeeded();
        assertThat(place.counts()).containsExactly("2|10");

        place.task("SELECT id FROM item", "UPDATE item SET n = NULLIF(:id, 7) WHERE id = :id");
        place.run("--restart").failed(1, "The row id=7 failed");
        assertThat(place.counts()).containsExactly("2|10");
    }

    @Test
    void refusesAKeyThatCouldLoseRows() {
        place.items(4);
        place.task("SELECT id, n FROM item", "UPDATE item SET note = 'x' WHERE id = :id", "key: n");
        place.run().failed(1, "n is not unique: 4 selected rows have 1 value");
        place.task("SELECT id, note FROM item", COUNT_UP, "key: [id, note]");
        place.run().failed(1, "is NULL in 4 selected rows");
        place.task("SELECT id FROM item", "UPDATE item SET id = id + 10 WHERE id = :id", "key: id");
        place.run().failed(2, "execute sets id");

        assertThat(database.rows("SELECT id FROM item WHERE n = 0 AND note IS NULL AND id < 5"))
                .hasSize(4);
    }

    @Test
    void waitsForALockedRowAndKeepsARivalOut() {
        place.items(6);
        place.task("SELECT id FROM item", COUNT_UP, "key: id", "batchSize: 3");
        other.run("BEGIN");
        other.run("UPDATE item SET note = 'held' WHERE id = 5");
        place.run("--set", "backfills.retries=1").failed(1, "The row id=5 is locked by another session", "2 attempts");

        CompletableFuture<Result> first = CompletableFuture.supplyAsync(place::run);
        await().atMost(Duration.ofMinutes(1)).until(() -> place.list().output().contains("t: running, 3 of 6 rows"));
        place.run().failed(1, "Another run of t is under way");
        other.run("COMMIT");

        first.join().succeeded().says("Done: 3 rows");
        assertThat(place.counts()).containsExactly("1|6");
    }

    @Test
    void pausesWithNoCursorOpen() {
        place.items(6);
        place.task(
                "SELECT id, note FROM item",
                "UPDATE item SET n = 1, note = :note WHERE id = :id",
                "batchSize: 2",
                "maxRowsPerSecond: 100",
                "pauseWhile: SELECT SUM(n) = 2 AND COUNT(note) = 0 FROM item");

        CompletableFuture<Result> run = CompletableFuture.supplyAsync(place::run);
        await().atMost(Duration.ofMinutes(1)).until(() -> place.list().output().contains("t: paused, 2 of 6 rows"));
        // An open cursor would hold this up, or miss the new value.
        other.run("ALTER TABLE item ALTER COLUMN n SET DEFAULT 5");
        other.run("UPDATE item SET note = 'new' WHERE id = 3");

        run.join().succeeded().says("Paused", "Done: 6 rows");
        assertThat(database.value("SELECT n, note FROM item WHERE id = 3")).isEqualTo("1|new");
    }

    @Test
    void keepsAProcessorInsideItsBatch() {
        place.items(4);
        Map<String, RowProcessor> faults = Map.of(
                "threw IllegalStateException: no",
                        (connection, row) -> {
                            throw new IllegalStateException("no");
                        },
                "tried to commit", (connection, row) -> connection.commit(),
                "tried to commit or",
                        (connection, row) -> connection.createStatement().execute("/* */ Commit"),
                "tried to commit or roll",
                        (connection, row) ->
                                connection.createStatement().getConnection().setAutoCommit(true));
        faults.forEach((message, fault) -> {
            Backfill backfill = Backfill.named("t")
                    .select("SELECT id FROM item")
                    .key("id")
                    .batchSize(2)
                    .processor((connection, row) -> {
                        countUp(connection, row);
                        if (row.get("id").equals(4)) {
                            fault.process(connection, row);
                        }
                    });

            assertThatThrownBy(() -> backfill.run(place.dataSource()))
                    .hasMessageContainingAll("The row id=4 failed", message);

            assertThat(place.counts()).containsExactly("0|2", "1|2");
        });
    }

    @Test
    void triesADeadlockedBatchAgain() {
        place.items(3);
        AtomicBoolean first = new AtomicBoolean(true);

        Backfill.named("t")
                .select("SELECT id FROM item")
                .processor((connection, row) -> {
                    countUp(connection, row);
                    if (row.get("id").equals(2) && first.getAndSet(false)) {
                        throw new SQLException("deadlock", "40001");
                    }
                })
                .run(place.dataSource());

        assertThat(first).isFalse();
        assertThat(place.counts()).containsExactly("1|3");
    }

    @Test
    void handsConnectionsBackAsItFoundThem() throws SQLException {
        place.items(3);
        try (Connection one = database.connect();
                Connection two = database.connect()) {
            two.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            two.setAutoCommit(false);
            List<String> before = List.of(settings(one), settings(two));
            Deque<Connection> pool = new ArrayDeque<>(List.of(one, two));
            DataSource source = JdbcProxies.of(DataSource.class, get -> {
                Connection real = pool.pop();
                return JdbcProxies.of(
                        Connection.class, call -> call.name().equals("close") ? pool.add(real) : call.forwardTo(real));
            });
            place.task("SELECT id FROM item", COUNT_UP, "key: id");

            BackfillResult result =
                    Backfill.load(place.folder.resolve("backfills/t.yaml")).run(source);

            assertThat(List.of(result.rows(), result.stillMatching())).containsOnly(3L);
            assertThat(pool).hasSize(2);
            assertThat(List.of(settings(one), settings(two))).isEqualTo(before);
            place.run().succeeded().says("nothing to do");
        }
    }

    private String settings(Connection connection) throws SQLException {
        String query = switch (engine()) {
            case POSTGRES -> "SELECT current_setting('lock_timeout') || current_setting('enable_sort')";
            case MARIADB ->
                "SELECT CONCAT_WS(' ', @@innodb_lock_wait_timeout, @@lock_wait_timeout, @@net_write_timeout)";
            case H2 -> "SELECT LOCK_TIMEOUT()";
        };
        String settings = connection.getAutoCommit() + " " + connection.getTransactionIsolation()
                + Sql.plain(connection).texts(query);
        if (!connection.getAutoCommit()) {
            connection.rollback();
        }
        return settings;
    }

    @Test
    void goesOnFromAStateInFormatOne() throws IOException {
        place.items(10);
        database.run(Files.readString(Path.of("src/test/resources/backfill-format-1/state.sql")));
        place.task("SELECT id FROM item", COUNT_UP, "key: id");

        place.list().succeeded().says("t: stopped, 4 of 10 rows, at 2026-01-31 04:30:00 UTC");
        place.run().succeeded();
        assertThat(place.counts()).containsExactly("0|4", "1|6");

        database.run("UPDATE recordferry_backfill SET format = 2");
        place.run("--restart").failed(1, "has format 2", "Upgrade");
    }
}
