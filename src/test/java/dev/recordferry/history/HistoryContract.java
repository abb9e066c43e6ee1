package dev.recordferry.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What history promises on every engine. */
abstract class HistoryContract extends HistoryFixture {
    private static final String ITEM = "CREATE TABLE item (id int PRIMARY KEY, name varchar(50), price decimal(8, 2))";

    /** The user that tests write as. */
    abstract String writer();

    /** Column definitions, and for each two values that differ. */
    abstract List<List<String>> awkwardValues();

    /** Statements that make a session spell values in its own way. */
    abstract String oddSession();

    /** Connects as a new user with rights on {@code item} alone. */
    abstract Connection application() throws SQLException;

    String setAuthor(String author) {
        return "SET @recordferry_author = '" + author + "'";
    }

    /** Runs a script as the engine's own client would. */
    void runScript(String script) throws Exception {
        db.run(script);
    }

    @Test
    void recordsOnlyWhatChangedAndTellsNullFromUnchanged() {
        db.run(ITEM);
        enable("ITEM");
        db.run("""
                INSERT INTO item VALUES (1, NULL, 1.5); UPDATE item SET name = 'a'; UPDATE item SET name = 'a', price = price;
                UPDATE item SET name = 'A'; UPDATE item SET name = 'A ', price = NULL; UPDATE item SET name = ''; DELETE FROM item""");
        db.run("BEGIN; INSERT INTO item VALUES (2, 'undone', 1); ROLLBACK");

        assertThat(entries("item"))
                .containsExactly(
                        "insert {'id':1} {}",
                        "update {'id':1} {'name':null}",
                        "update {'id':1} {'name':'a'}",
                        "update {'id':1} {'name':'A','price':1.5}",
                        "update {'id':1} {'name':'A '}",
                        "delete {'id':1} {'id':1,'name':'','price':null}");
        history("show", "item", "01")
                .succeeded()
                .says("price: 1.50\n", "name: NULL → 'a'", "name: 'A' → 'A '", "price: 1.50 → NULL");
        command("check").succeeded().says("item recorded since");
    }

    @Test
    void revertRestoresEveryValueExactlyWhateverTheWritersSession() {
        List<List<String>> columns = awkwardValues();
        List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
        db.run(all.stream()
                .map(i -> "c" + i + " " + columns.get(i).get(0))
                .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")")));
        db.run(columns.stream().map(column -> column.get(1)).collect(joining(", ", "INSERT INTO t VALUES (1, ", ")")));
        enable("t");
        Map<String, List<String>> first = content();
        String early = now();
        db.run(oddSession()
                + all.stream()
                        .map(i -> "c" + i + " = " + columns.get(i).get(2))
                        .collect(joining(", ", "; UPDATE t SET ", "")));
        Map<String, List<String>> second = content();
        String late = now();
        db.run(oddSession() + "; UPDATE t SET id = id; DELETE FROM t");

        assertThat(json("t"))
                .extracting(entry -> entry.get("old").size())
                .containsExactly(columns.size(), columns.size() + 1);
        assertThat(revert("t", "1", late).output()).doesNotContain("another value");
        assertThat(content()).isEqualTo(second);
        assertThat(revert("t", "1", early).output()).doesNotContain("another value");
        assertThat(content()).isEqualTo(first).isNotEqualTo(second);
        revert("t", "1", early).says("Nothing was changed");
    }

    Map<String, List<String>> content() {
        Map<String, List<String>> content = db.content();
        content.keySet().removeIf(table -> table.startsWith("recordferry"));
        return content;
    }

    @Test
    void tellsEveryRowsPastThroughRandomChanges() {
        db.run(ITEM);
        enable("item");
        Random random = new Random(8);
        Map<String, List<String>> states = new LinkedHashMap<>();
        try (Sql sql = db.open()) {
            for (int step = 0; step < 40; step++) {
                int id = random.nextInt(3);
                sql.tryInAutoCommit(
                        switch (random.nextInt(6)) {
                            case 0, 1 -> "INSERT INTO item VALUES (%d, 'new %d', NULL)".formatted(id, step);
                            case 2 -> "DELETE FROM item WHERE id = " + id;
                            case 3 -> "UPDATE item SET id = %d WHERE id = %d".formatted(random.nextInt(3), id);
                            default -> "UPDATE item SET name = 'step %d' WHERE id >= %d".formatted(step, id);
                        });
                if (step % 8 == 5) {
                    states.put(
                            now(),
                            sql.texts(
                                    "SELECT CONCAT('{''id'':', id, ',''name'':''', name, ''',''price'':null}') FROM item ORDER BY id"));
                }
            }
        }

        states.forEach((time, rows) -> assertThat(
                        Stream.of("0", "1", "2").map(id -> at("item", id, time)).filter(row -> !row.equals("null")))
                .containsExactlyElementsOf(rows));
    }

    @Test
    void followsAChangeOfKey() {
        db.run(
                "CREATE TABLE t (b varchar(20), a int, v int, PRIMARY KEY (a, b)); INSERT INTO t VALUES ('x,\"%2C', 1, 5)");
        enable("t");
        String before = now();
        db.run("UPDATE t SET b = 'y'; UPDATE t SET v = 6");

        assertThat(entries("t", "b=y,a=1"))
                .hasSize(2)
                .startsWith(entries("t", "1,x\\,\"%2C").get(0));
        assertThat(at("t", "1,y", before)).isEqualTo("null");
        history("revert", "t", "1,y", before).failed(1, "got this key later");
        history("show", "t", "1").failed(2, "The key of t is a, b");
        history("show", "t", "one,y").failed(2, "one is no");
        revert("t", "1,x\\,\"%2C", before);
        assertThat(db.rows("SELECT * FROM t")).containsExactly("x,\"%2C|1|5");
    }

    @Test
    void revertsAroundExcludedGeneratedAndIdentityColumns() {
        db.run(
                "CREATE TABLE t (id int %s PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (n * 2) %s, secret varchar(20) NOT NULL)"
                        .formatted(
                                engine() == Engine.MARIADB ? "AUTO_INCREMENT" : "GENERATED ALWAYS AS IDENTITY",
                                engine() == Engine.H2 ? "" : "STORED"));
        db.run("CREATE TABLE child (id int PRIMARY KEY, t int, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE)");
        enable("t", "--exclude", "SECRET");
        enable("t");
        String empty = now();
        db.run("INSERT INTO t (n, secret) VALUES (1, 'hush-1'); INSERT INTO child VALUES (1, 1)");
        String first = now();
        db.run("UPDATE t SET secret = 'hush-2'; UPDATE t SET n = 2, secret = 'hush-3'");

        history("at", "t", "1", first).succeeded().says("twice: 2", "secret: (excluded)");
        history("revert", "t", "1", "--to", first, "--author", "carol")
                .succeeded()
                .says("secret was left as it is");
        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|1|2|hush-3");
        assertThat(authors("t")).containsExactly(writer(), writer(), "carol");
        history("revert", "t", "1", empty).failed(1, "child refer to it");
        db.run("DELETE FROM child");
        history("revert", "t", "1", empty, "--dry-run").succeeded();
        revert("t", "1", empty).says("Deleted");
        history("revert", "t", "1", first).failed(1, "secret needs a value");
        db.run("ALTER TABLE t ALTER COLUMN secret SET DEFAULT 'reset'");
        revert("t", "1", first).says("secret has its default");
        assertThat(db.rows("SELECT * FROM t")).containsExactly("1|1|2|reset");
        assertThat(db.rows("SELECT * FROM " + log())
                        + history("show", "t").succeeded().output())
                .doesNotContain("hush");
    }

    @Test
    void whatIsGeneratedFromAnExcludedColumnStaysOut() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY, pin varchar(20), pins int, low varchar(20) GENERATED ALWAYS AS (lower(pin)) %1$s, twice int GENERATED ALWAYS AS (pins * 2) %1$s)"
                        .formatted(engine() == Engine.H2 ? "" : "STORED"));
        enable("t", "--exclude", "pin").says("low is excluded");
        db.run("INSERT INTO t (id, pin, pins) VALUES (1, 'hush-1', 1); UPDATE t SET pin = 'hush-2'; DELETE FROM t");

        assertThat(entries("t")).containsExactly("insert {'id':1} {}", "delete {'id':1} {'id':1,'pins':1,'twice':2}");
    }

    @Test
    void aRenamedTableKeepsItsHistoryWhenDisabled() {
        db.run(ITEM);
        enable("item");
        db.run("INSERT INTO item VALUES (1, 'a', 1); ALTER TABLE item RENAME TO article");
        history("disable", "article").succeeded();
        assertThat(entries("article")).containsExactly("insert {'id':1} {}");

        enable("article");
        db.run("UPDATE article SET name = 'b'");
        history("prune", "--older-than", "0M").failed(2, "minutes or months");
        assertThat(entries("article")).containsExactly("insert {'id':1} {}", "update {'id':1} {'name':'a'}");
    }

    @Test
    void refusesTimesThatItCannotAnswerFor() {
        db.run(ITEM + "; INSERT INTO item VALUES (1, 'a', 1)");
        history("show", "item").failed(1, "has no history");
        enable("item");
        history("at", "item", "1", "2h").failed(1, "only since it was enabled");
        String early = now();
        db.run("UPDATE item SET name = 'b'");
        String middle = now();
        db.run("UPDATE item SET name = 'c'");

        assertThat(entries("item", "--since", middle)).hasSize(1);
        history("prune").failed(2, "--older-than");
        history("prune", "item", "30d").succeeded().says("Removed 0 entries");
        history("prune", "--before", middle).succeeded().says("Removed 1 entry");
        history("revert", "item", "1", early).failed(1, "were pruned");
        assertThat(at("item", "1", middle)).contains("'b'");

        history("disable", "item").succeeded();
        db.run("UPDATE item SET name = 'unseen'");
        history("at", "item", "1", middle).failed(1, "is disabled");
        enable("item");
        history("at", "item", "1", middle).failed(1, "only since it was enabled");
        history("show", "item").succeeded().says("'b' → (not known)");
        db.run("DROP TABLE item");
        assertThat(entries("item", "1")).hasSize(1);
        command("check").failed(1, "The table no longer exists");
    }

    @Test
    void ordersOverlappingTransactionsByWhoHeldTheRow() throws Exception {
        db.run(ITEM + "; INSERT INTO item VALUES (1, 'start', 1)");
        enable("item");
        String between;
        try (Sql late = db.open();
                Sql early = db.open()) {
            late.run("BEGIN");
            late.run("SELECT CURRENT_TIMESTAMP, name FROM item");
            early.run("BEGIN");
            early.run("UPDATE item SET name = 'first'");
            CompletableFuture<Long> waiting =
                    CompletableFuture.supplyAsync(() -> late.run("UPDATE item SET name = 'third'"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !db.rows(waiters()).isEmpty());
            early.run("UPDATE item SET name = 'second'");
            between = now();
            early.run("COMMIT");
            waiting.get();
            late.run("COMMIT");
        }

        assertThat(json("item", "1"))
                .extracting(entry -> entry.at("/old/name").asText())
                .containsExactly("start", "first", "second");
        assertThat(at("item", "1", between)).contains("'second'");
    }

    /** A query that has a row while a session waits for a row's lock. */
    abstract String waiters();

    @Test
    void anAuthorNeverCarriesOver() throws SQLException {
        db.run(ITEM + "; INSERT INTO item VALUES (1, 'a', 1), (2, 'b', 2)");
        enable("item");
        String plain = "UPDATE item SET price = COALESCE(price, 0) + 1 WHERE id = 1";
        try (Connection connection = db.connect();
                Statement statement = connection.createStatement()) {
            assertThat(History.as("o'neil").update(connection, "ITEM", 1, Map.of("Name", "x")))
                    .isTrue();
            assertThat(History.as("nobody").update(connection, "item", 9, Map.of("name", "x")))
                    .isFalse();
            assertThatThrownBy(() -> History.as("failed").update(connection, "item", 1, Map.of("id", 2)))
                    .isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> History.as("failed").update(connection, "item", 1, Map.of("nome", 2)))
                    .hasMessageContaining("no column nome");
            assertThat(connection.getAutoCommit()).isTrue();
            statement.execute(plain);

            connection.setAutoCommit(false);
            History.as("undone").update(connection, "item", 1, Map.of("name", "y"));
            assertThatThrownBy(() -> History.as("failed").update(connection, "item", 1, Map.of("id", 2)))
                    .isInstanceOf(SQLException.class);
            connection.rollback();
            statement.execute(plain);
            statement.execute(setAuthor("outer"));
            History.as("bob").replace(connection, "item", Map.of("id", 1), Map.of("id", 1, "name", "z"));
            statement.execute(plain);
            statement.execute(setAuthor(""));
            statement.execute(plain);
            connection.commit();
        }

        assertThat(authors("item")).containsExactly("o'neil", writer(), writer(), "bob", "outer", writer());
        assertThat(entries("item", "--author", "bob")).containsExactly("update {'id':1} {'name':'x','price':3.0}");
        assertThat(db.value("SELECT price FROM item WHERE id = 1")).isEqualTo("2.00");
    }

    @Test
    void aWriterNeedsNoRightToHistoryAndGetsNone() throws SQLException {
        db.run(ITEM);
        enable("item");
        try (Connection connection = application();
                Statement statement = connection.createStatement()) {
            statement.execute("INSERT INTO item VALUES (1, 'a', 1)");
            History.as("alice").update(connection, "item", 1, Map.of("name", "b"));
            for (String attempt : List.of(
                    "SELECT * FROM %s",
                    "DELETE FROM %s",
                    "INSERT INTO %s (at, author, operation, row_key, key_hash) VALUES (CURRENT_TIMESTAMP, 'x', 'insert', '1', 1)")) {
                assertThatThrownBy(() -> statement.execute(attempt.formatted(log())))
                        .hasMessageMatching("(?s).*(denied|Not enough rights).*");
            }
        }
        assertThat(authors("item")).containsExactly("application", "alice");
    }

    @Test
    void printsSqlThatRunsAsItIsForLongAndOddNames() throws Exception {
        String stem = "Odd \"na`me' $history$ ?; \\ é " + "x".repeat(30);
        for (String end : List.of("1", "2")) {
            db.run("CREATE TABLE %s (\"the key\" int PRIMARY KEY, \"a\"\"b\\;,'\" int)"
                    .formatted(Sql.quote(stem + end)));
        }
        db.run("CREATE TABLE heap (a int)");
        history("enable", stem + 1, "heap").failed(1, "no primary key");
        history("enable", stem + 1, "--exclude", "pasword").failed(2, "no column pasword");
        history("enable", stem + 1, "--exclude", "the key").failed(2, "part of the key");
        String script = enable(stem + 1, stem + 2, "--print").output();
        history("show", stem + 1).failed(1, "has no history");

        runScript(script);
        runScript(script);
        db.run("INSERT INTO %1$s VALUES (1, 2); DELETE FROM %1$s".formatted(Sql.quote(stem + 1)));

        assertThat(json(stem + 1))
                .hasSize(2)
                .last()
                .satisfies(entry ->
                        assertThat(entry.get("old").get("a\"b\\;,'").asInt()).isEqualTo(2));
        assertThat(json(stem + 2)).isEmpty();
        command("check").succeeded();
    }

    @Test
    void recordsCascadesThroughEveryLevel() {
        db.run("""
                CREATE TABLE a (id int PRIMARY KEY);
                CREATE TABLE b (id int PRIMARY KEY, a int, FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE);
                CREATE TABLE tag (id int PRIMARY KEY);
                CREATE TABLE c (b int, n int, a int, tag int, PRIMARY KEY (b, n),
                  FOREIGN KEY (b) REFERENCES b (id) ON DELETE CASCADE ON UPDATE CASCADE, FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE,
                  FOREIGN KEY (tag) REFERENCES tag (id) ON DELETE SET NULL);
                INSERT INTO a VALUES (1); INSERT INTO b VALUES (1, 1); INSERT INTO tag VALUES (7); INSERT INTO c VALUES (1, 1, 1, 7)""");
        enable("c");
        String before = now();
        db.run("DELETE FROM tag; UPDATE b SET id = 2; DELETE FROM a");

        assertThat(entries("c"))
                .containsExactly(
                        "update {'b':1,'n':1} {'tag':7}",
                        "update {'b':2,'n':1} {'b':1}",
                        "delete {'b':2,'n':1} {'b':2,'n':1,'a':1,'tag':null}");
        assertThat(at("c", "1,1", before)).isEqualTo("{'b':1,'n':1,'a':1,'tag':7}");
        command("check").succeeded();
    }

    @Test
    void survivesMigrationsAndKeepsARenamedSecretOut() {
        db.run(
                "CREATE TABLE t (id int PRIMARY KEY, gone int, name varchar(9), secret varchar(9)); INSERT INTO t VALUES (1, 4, 'a', 'hush-1')");
        enable("t", "--exclude", "secret");
        String before = now();
        db.run(
                "UPDATE t SET name = 'b', gone = 5; ALTER TABLE t RENAME COLUMN secret TO token; ALTER TABLE t ADD COLUMN extra int");
        if (engine() != Engine.POSTGRES) {
            command("check").failed(1, "do not record the new token, extra", "history enable shop t");
            enable("t").says("token is excluded");
        }
        db.run("ALTER TABLE t RENAME COLUMN name TO title; ALTER TABLE t DROP COLUMN gone; ALTER TABLE t RENAME TO u");
        if (engine() != Engine.POSTGRES) {
            enable("u", "--renamed", "name=title");
        }
        db.run("UPDATE u SET title = 'c', token = 'hush-2', extra = 1");

        command("check").succeeded();
        assertThat(entries("u"))
                .containsExactly(
                        "update {'id':1} {'gone':'4','name':'a'}", "update {'id':1} {'title':'b','extra':null}");
        history("at", "u", "1", before)
                .succeeded()
                .says("title: 'a'", "token: (excluded)", "gone: '4' (no longer a column)");
        revert("u", "1", before);
        assertThat(db.rows("SELECT title, token FROM u")).containsExactly("a|hush-2");

        db.run("CREATE TABLE t (id int PRIMARY KEY)");
        enable("t");
        assertThat(entries("t")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTruncatedRowWithoutEntriesIsNotSaidToHaveBeenAbsent(boolean inUse) {
        db.run(ITEM + "; INSERT INTO item VALUES (1, 'original', 1), (2, 'b', 1)");
        enable("item");
        String before = now();
        history("at", "item", "3", before).succeeded().says("did not exist");
        db.run(
                inUse
                        ? "UPDATE item SET id = 4 WHERE id = 2; TRUNCATE TABLE item; INSERT INTO item VALUES (1, 'c', 1)"
                        : "TRUNCATE TABLE item");

        if (engine() == Engine.POSTGRES) {
            history("at", "item", "1", before).succeeded().says("original");
        } else {
            history("at", "item", "1", before).failed(1, "emptied by TRUNCATE");
        }
    }

    @Test
    void truncateIsRecordedOrElseThePastIsRefused() {
        db.run(ITEM);
        enable("item");
        db.run("INSERT INTO item VALUES (1, 'a', 1)");
        String before = now();
        db.run("TRUNCATE TABLE item");

        if (engine() == Engine.POSTGRES) {
            revert("item", "1", before);
            assertThat(db.rows("SELECT * FROM item")).containsExactly("1|a|1.00");
        } else {
            history("at", "item", "1", before).failed(1, "do not add up");
            db.run("INSERT INTO item VALUES (1, 'b', 1)");
            history("at", "item", "1", before).failed(1, "do not add up");
        }
    }

    @Test
    void opensWhatFormatOneSetUp() throws Exception {
        db.run(ITEM);
        runScript(Files.readString(
                Path.of("src/test/resources/history-format-1", engine().name().toLowerCase(Locale.ROOT) + ".sql")));
        db.run("INSERT INTO item VALUES (1, 'a', 2)");
        String before = now();
        db.run("UPDATE item SET id = 2, name = NULL");

        assertThat(db.rows("SELECT operation, row_key, other_key, old FROM " + log() + " WHERE id > 1 ORDER BY id"))
                .extracting(row -> row.replace(" ", ""))
                .containsExactly("insert|1|null|null", "moved|1|2|null", "update|2|1|{\"id\":\"1\",\"name\":\"a\"}");
        assertThat(at("item", "1", before).lines().findFirst()).hasValue("{'id':1,'name':'a','price':2.00}");
        if (engine() == Engine.MARIADB) {
            // Those triggers fail the application's writes once a column is dropped.
            command("check").failed(1, "earlier release", "history enable shop item");
        } else {
            command("check").succeeded();
        }
        enable("item");
        command("check").succeeded();
        db.run("UPDATE item SET id = 3");
        assertThat(at("item", "1", before)).isEqualTo("{'id':1,'name':'a','price':2.00}");
        db.run("UPDATE " + log() + " SET old = '{\"format\": 2}' WHERE id = 1");
        history("show", "item").failed(1, "has format 2", "newer RecordFerry");
    }

    Sync newSync() {
        return new Sync(engine().target(folder.resolve("from")), engine().target(folder.resolve("to")), folder);
    }

    @Test
    void exportersLeaveHistoryOutAndImportsAreRecorded() {
        try (Sync sync = newSync()) {
            sync.both("CREATE TABLE item (id int PRIMARY KEY, name varchar(50) UNIQUE)");
            sync.command("history", "enable", "source", "item").succeeded();
            sync.command("history", "enable", "target", "item").succeeded();
            sync.source.run("INSERT INTO item VALUES (1, 'a'), (2, 'b'), (3, 'c')");
            sync.export().says("Left out by default: recordferry_history_item");
            sync.importRuns();
            String first = now();
            sync.source.run("""
                    DELETE FROM item WHERE id = 3; UPDATE item SET name = 'x' WHERE id = 1;
                    UPDATE item SET name = 'a' WHERE id = 2; UPDATE item SET name = 'b' WHERE id = 1""");
            sync.ferry();
            sync.assertSame("item");

            sync.command("history", "at", "target", "item", "1", first)
                    .succeeded()
                    .says("name: 'a'");
            sync.command("history", "at", "target", "item", "3", first)
                    .succeeded()
                    .says("name: 'c'");
            sync.command("check").succeeded().says("Checking history in source", "Checking history in target");
        }
    }
}
