package dev.recordferry.backfill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.app.Backfill;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostgresBackfillTest extends BackfillContract {
    @Override
    Engine engine() {
        return Engine.POSTGRES;
    }

    @Override
    List<List<String>> values() {
        database.run(
                "CREATE TYPE \"Mood\" AS ENUM ('up', 'down'); CREATE SCHEMA x; CREATE TYPE x.pair AS (a INT, b TEXT)");
        return List.of(
                List.of("uuid", "gen_random_uuid()", "NULL"),
                List.of("json", "'{\"b\":  1, \"a\": 1.0}'", "'null'"),
                List.of("jsonb", "'[1.10]'", "'\"x\"'"),
                List.of("\"Mood\"", "'up'", "'down'"),
                List.of("x.pair", "'(1,\"a,b\")'", "'(,)'"),
                List.of("timestamp", "'2026-03-29 02:30:00.123456'", "'infinity'"),
                List.of("timestamptz", "'2026-10-25 00:30:00.000001+00'", "'0044-03-15 12:00+00 BC'"),
                List.of("date", "'1582-10-10'", "'-infinity'"),
                List.of("time", "'24:00'", "'00:00:00.000001'"),
                List.of("timetz", "'01:02+05:45'", "'24:00-03'"),
                List.of("interval", "'1 mon -2 days 0.000001 s'", "'-100 years'"),
                List.of("bytea", "'\\x00ff27'", "''"),
                List.of("numeric", "1.500", "'NaN'"),
                List.of("float4", "1.2345678", "'-0'"),
                List.of("float8", "1e-310", "'Infinity'"),
                List.of("money", "1234567.89", "-0.01"),
                List.of("bit(3)", "B'101'", "B'000'"),
                List.of("bool", "true", "false"),
                List.of("int2", "-32768", "1"),
                List.of("char(3)", "'a'", "'abc'"),
                List.of("text[]", "ARRAY['a\"', NULL]", "'{}'"),
                List.of("float8[]", "'[0:1]={1e100,2}'", "'{{1},{2}}'"));
    }

    @Override
    String tricky() {
        return """
                $q$:a$q$, left(E'\\' :b' || $$':c$$, 0), CASE WHEN '{"a": 1}'::jsonb ? 'a' AND NOT '[]'::jsonb ?| ARRAY['\\'] THEN ' ' END,
                ((ARRAY[:id, 2])[1:id])[:id]::text""";
    }

    @Test
    void tellsAUserWhoMayNotCreateTheStateTable() {
        place.items(2);
        TestDatabase admin = ((PostgresServer.Database) database).asSuperuser();
        admin.run("ALTER SCHEMA public OWNER TO postgres");
        place.task("SELECT id FROM item", Workplace.COUNT_UP, "key: id");
        String refusal = place.run().failed(1, "permission denied").output();
        place.task("SELECT id FROM item", Workplace.COUNT_UP);
        place.run().succeeded().says("will not show this run");

        admin.run(refusal.substring(refusal.indexOf("CREATE TABLE"))
                + "GRANT SELECT, INSERT, UPDATE ON recordferry_backfill TO owner");
        place.task("SELECT id FROM item", Workplace.COUNT_UP, "key: id");
        place.run().succeeded();

        assertThat(place.counts()).containsExactly("2|2");
    }

    @Test
    void noticesAnErrorThatAProcessorHides() {
        place.items(2);
        Backfill backfill = Backfill.named("t")
                .select("SELECT id FROM item")
                .batchSize(1)
                .processor((connection, row) -> {
                    countUp(connection, row);
                    assertThatThrownBy(() -> connection.createStatement().execute("SELECT 1 / 0"))
                            .isInstanceOf(SQLException.class);
                });

        assertThatThrownBy(() -> backfill.run(place.dataSource())).hasMessageContaining("hidden an SQL error");
        assertThat(place.counts()).containsExactly("0|2");
    }
}
