package dev.recordferry.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class H2BackfillTest extends BackfillContract {
    private static final String HERE = "                # Steps of your own go here.";
    private static final String WRITE = "- bean: {ref: \"{{name}}\", method: writeAndCommit}";

    @Override
    Engine engine() {
        return Engine.H2;
    }

    @Override
    List<List<String>> values() {
        return List.of(
                List.of("UUID", "RANDOM_UUID()", "NULL"),
                List.of("JSON", "JSON '{\"a\": 1.0}'", "JSON '\"x\"'"),
                List.of("ENUM('up', 'down')", "'up'", "'down'"),
                List.of("TIMESTAMP(9)", "'2026-03-29 02:30:00.123456789'", "'1582-10-10 00:00:00'"),
                List.of("TIMESTAMP WITH TIME ZONE", "'2026-10-25 02:30:00+05:45'", "'2026-01-01 00:00:00Z'"),
                List.of("DATE", "'1582-10-10'", "'-0044-03-15'"),
                List.of("TIME(9)", "'23:59:59.999999999'", "'00:00:00'"),
                List.of("TIME WITH TIME ZONE", "'01:02:03+05:45'", "'01:02:03Z'"),
                List.of("INTERVAL DAY TO SECOND", "INTERVAL '-1 2:03:04.5' DAY TO SECOND", "NULL"),
                List.of("NUMERIC(30, 10)", "0.0000000001", "-1.5"),
                List.of("REAL", "1.2345678", "'NaN'"),
                List.of("VARBINARY", "X'0027'", "X''"),
                List.of("CHAR(3)", "'a'", "'abc'"),
                List.of("BINARY(2)", "X'0027'", "X'ff00'"),
                List.of("DECFLOAT", "1.5E-400", "1E400"),
                List.of("FLOAT(10)", "1.2345678", "0"),
                List.of("FLOAT", "0.1234567890123", "0"),
                List.of("INTERVAL SECOND(5, 9)", "INTERVAL '12345.123456789' SECOND", "NULL"),
                List.of("INTERVAL YEAR(4) TO MONTH", "INTERVAL '1000-2' YEAR TO MONTH", "NULL"),
                List.of("CLOB", "'ü'", "''"),
                List.of("INT ARRAY", "ARRAY[1, NULL]", "ARRAY[]"),
                List.of("TIMESTAMP ARRAY", "ARRAY[TIMESTAMP '2026-03-29 02:30:00']", "ARRAY[]"));
    }

    @Override
    String tricky() {
        return """
                $$:a$$, LEFT('\\', 0), ' ', // it's :b
                (SELECT :id::INT AS ":c'")""";
    }

    private void editRoute(String old, String replacement) {
        String route = Sync.text(Path.of("routes/backfill.yaml"));
        assertThat(route).contains(old);
        place.write("routes/backfill.yaml", route.replace(old, replacement));
    }

    @Test
    void aStepOfTheUsersTakesEffect() {
        place.items(4);
        place.task(
                "SELECT id, note FROM item", "UPDATE item SET note = :note WHERE id = :id", "key: id", "batchSize: 2");
        editRoute(HERE, """
                - script: {simple: "${body.drop(${body.rows[0]})}"}
                - script: {simple: "${body.rows[0].put('NOTE', 'edited')}"}
                """.indent(16) + HERE);

        place.run().succeeded().says("the route left out 2");

        assertThat(database.rows("SELECT id FROM item WHERE note = 'edited' ORDER BY id"))
                .containsExactly("2", "4");
    }

    @Test
    void noEditOfTheRouteLosesABatch() {
        place.items(4);
        place.task("SELECT id FROM item", Workplace.COUNT_UP, "key: id", "batchSize: 2");
        String thrown = "{throwException: {exceptionType: java.lang.IllegalStateException, message: mine}}";
        Map.of(
                        "- log: skipped",
                        "without writing a batch",
                        "- stop: {}",
                        "without writing a batch",
                        "- " + thrown,
                        "mine",
                        "- doTry: {steps: [" + thrown
                                + "], doCatch: [{exception: [java.lang.Exception], steps: [{log: hidden}]}]}",
                        "without writing a batch",
                        "- setBody: {constant: x}\n                " + WRITE,
                        "replaced a batch")
                .forEach((step, message) -> {
                    editRoute(WRITE, step);
                    place.run().failed(1, message);
                });
        editRoute("outputType: StreamList", "outputType: SelectList\n                readSize: 1");
        place.run().failed(1, "did not pass on the cursor");
        assertThat(place.counts()).containsExactly("0|4");

        editRoute(WRITE, WRITE + "\n                " + WRITE);
        place.run().failed(1, "passed it twice");
        assertThat(place.counts()).containsExactly("0|2", "1|2");
    }

    @Test
    void refusesSqlThatWouldDoHarm() {
        place.items(2);
        Map.of(
                        "UPDATE item SET n = 1 WHERE id = :di",
                        "execute uses :di, and select has no such column. It has id.",
                        "UPDATE item SET n = 1",
                        "uses no column of the row",
                        "UPDATE item SET n = ? WHERE id = :id",
                        "Bind a selected column by its name",
                        "UPDATE item SET note = 'x WHERE id = :id",
                        "never closed",
                        Workplace.COUNT_UP + "; COMMIT",
                        "ends a transaction")
                .forEach((execute, message) -> {
                    place.task("SELECT id FROM item", execute);
                    place.run().failed(2, message);
                });
        place.task("SELECT id FROM item FOR UPDATE", Workplace.COUNT_UP);
        place.run().failed(2, "locks its rows");
        place.task("SELECT id FROM itme", Workplace.COUNT_UP);
        place.run().failed(1, "Cannot run select", "itme");
        place.command("backfill", "u").failed(2, "u.yaml", "The backfills are t.");
        place.run("--set", "backfills.u.batchSize=1").failed(2, "recordferry.backfills.u.");

        assertThat(place.counts()).containsExactly("0|2");
    }
}
