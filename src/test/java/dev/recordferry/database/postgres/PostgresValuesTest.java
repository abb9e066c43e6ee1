package dev.recordferry.database.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class PostgresValuesTest extends SyncTest {
    private static final String USER_TYPES = """
            CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE EXTENSION ltree; CREATE EXTENSION cube;
            CREATE SCHEMA "My Types";
            CREATE TYPE "My Types".mood AS ENUM ('low', 'it''s "ok"');
            CREATE DOMAIN short AS varchar(3) DEFAULT 'x' CHECK (VALUE <> 'no');
            CREATE TYPE place AS (name short, moods "My Types".mood[], at point);
            CREATE TYPE floats AS RANGE (subtype = float8, subtype_diff = float8mi);
            CREATE DOMAIN places AS place[]""";

    /** A type and two of its values. */
    private static final List<List<String>> TYPES = Stream.of(
                    "boolean|t|f",
                    "smallint|-32768|32767",
                    "bigint|-9223372036854775808|9007199254740993",
                    "numeric|1e-30|NaN",
                    "numeric(5,-2)|1200|-100",
                    "real|-0|1.1",
                    "float8|0.30000000000000004|-Infinity",
                    "money|-92233720368547758.08|0.01",
                    "text|a\tb\\N\r\n\013\001\"🐪|",
                    "text|\\.|\\N",
                    "char(4)|a|",
                    "name|a|B",
                    "\"char\"|a|b",
                    "bytea|\\x00ff5c|",
                    "date|0300-06-01 BC|infinity",
                    "time|24:00|00:00:00.000001",
                    "timetz|01:30+05:45|01:30-12",
                    "timestamp|1582-10-10|294276-12-31 23:59:59",
                    "timestamptz|1850-01-01 00:00Z|2026-03-29 01:30:00.000001Z",
                    "interval|-1 mon 2 days|100 hours",
                    "interval day to second(2)|1 day 0.25 s|0",
                    "uuid|00000000-0000-0000-0000-000000000000|ffffffff-ffff-ffff-ffff-ffffffffffff",
                    "inet|::1/64|10.0.0.1",
                    "cidr|10/8|::/0",
                    "macaddr|08:00:2b:01:02:03|00:00:00:00:00:00",
                    "macaddr8|08:00:2b:01:02:03:04:05|00:00:00:00:00:00:00:00",
                    "bit(3)|101|000",
                    "varbit|1|",
                    "jsonb|{\"k\": 1.10}|null",
                    "tsvector|a:1 b|",
                    "tsquery|a & !b|c",
                    "int4range|[1,5)|empty",
                    "tstzrange|[2020-01-01,)|(,)",
                    "int8multirange|{[1,2),[5,9)}|{}",
                    "pg_lsn|16/B374D848|0/0",
                    "oid|1|4294967295",
                    "xid8|1|2",
                    "tid|(1,2)|(0,1)",
                    "regtype|integer|text",
                    "int[]|[0:1][0:0]={{1},{NULL}}|{}",
                    "text[]|{\"a,b\",NULL,\"NULL\",\"\"}|{\"\\\\\"}",
                    "citext|MiXed|other",
                    "hstore|a=>NULL|",
                    "ltree|a.b|c",
                    "cube|(1,2)|(3)",
                    "\"My Types\".mood|low|it's \"ok\"",
                    "short|abc|",
                    "floats|[0.1,0.2]|empty")
            .map(line -> List.of(line.split("\\|", -1)))
            .toList();

    /** These have no equality, or none that an index can use. */
    private static final List<List<String>> UNKEYED = Stream.of(
                    "json|{\"b\": 1,  \"b\": 2}|null",
                    "jsonpath|$.a[*] ? (@ > 1)|$",
                    "point|(1.1,2)|(0,0)",
                    "line|{1,2,3}|{0,1,0}",
                    "lseg|[(0,0),(1,1)]|[(0,0),(2,2)]",
                    "box|(1,1),(0,0)|(2,2),(1,1)",
                    "path|[(0,0),(1,1)]|((0,0),(1,1))",
                    "polygon|((0,0),(1,1),(1,0))|((0,0))",
                    "circle|<(0,0),1>|<(1,1),1>",
                    "pg_snapshot|10:20:10,14|1:1:",
                    "int2vector|1 2|3",
                    "place|(a,{low},\"(1,2)\")|(,,)",
                    "places|{\"(a,,)\"}|{}",
                    "box[]|{(1,1),(0,0);(2,2),(1,1)}|{}")
            .map(line -> List.of(line.split("\\|", -1)))
            .toList();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyTypeIsExactAsAValueAndAsAKey(boolean ownSchema) {
        StringBuilder tables = new StringBuilder(USER_TYPES);
        StringBuilder rows = new StringBuilder();
        StringBuilder changes = new StringBuilder();
        List<List<String>> all = Stream.concat(TYPES.stream(), UNKEYED.stream()).toList();
        for (int i = 0; i < all.size(); i++) {
            String type = all.get(i).get(0);
            String one = Sql.literal(all.get(i).get(1));
            String two = Sql.literal(all.get(i).get(2));
            boolean keyed = i < TYPES.size();
            tables.append(
                    "; CREATE TABLE t%d (k %s PRIMARY KEY, v %s, n int)".formatted(i, keyed ? type : "int", type));
            rows.append("INSERT INTO t%d VALUES (%s, %s, 1), (%s, NULL, 2);"
                    .formatted(i, keyed ? one : "1", one, keyed ? two : "2"));
            changes.append("UPDATE t%d SET v = %s WHERE n = 1; DELETE FROM t%1$d WHERE n = 2;".formatted(i, two));
        }
        source.run(tables + ";" + rows);
        if (ownSchema) {
            target.run(tables.toString());
        }
        assertThat(sync.ferryAndCompare().output()).doesNotContain("Could not");
        source.run(changes.toString());

        sync.ferryAndCompare();

        assertThat(sync.sent()).hasSize(2 * all.size());
        sync.command("verify").succeeded().says(all.size() + " rows");
        sync.ferry("--resync").says("0 rows changed");
    }

    @Test
    void aKeyThatIsSpelledAnewIsTheSameRowOnTheTarget() {
        sync.both("""
                CREATE EXTENSION citext; CREATE TABLE login (name citext, rate numeric, PRIMARY KEY (name, rate));
                CREATE TABLE visit (id int PRIMARY KEY, name citext, rate numeric, FOREIGN KEY (name, rate) REFERENCES login ON DELETE CASCADE)""");
        source.run("INSERT INTO login VALUES ('Ann', 1.5); INSERT INTO visit VALUES (1, 'ann', 1.5)");
        sync.ferry();
        source.run("UPDATE login SET name = 'ANN', rate = 1.500");
        sync.ferryAndCompare().says("1 updated");
    }

    @Test
    void keysThatOnlyTheTargetTakesForEqualAreNeverMerged() {
        source.run("CREATE TABLE login (name text PRIMARY KEY); INSERT INTO login VALUES ('Ann'), ('ann')");
        target.run(
                "CREATE EXTENSION citext; CREATE TABLE login (name citext PRIMARY KEY); INSERT INTO login VALUES ('ANN')");
        sync.export();
        sync.refuses("import --adopt", "treats as duplicates", "name=Ann", "name=ann");
    }

    @Test
    void aLabelOrADomainThatTheTargetLacksIsNamedByItsKey() {
        source.run(
                "CREATE TYPE s AS ENUM ('a', 'b'); CREATE DOMAIN d AS int; CREATE TABLE t (id int PRIMARY KEY, s s, d d); INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 1), (3, 'a', -1)");
        target.run(
                "CREATE TYPE s AS ENUM ('a'); CREATE DOMAIN d AS int CHECK (VALUE > 0); CREATE TABLE t (id int PRIMARY KEY, s s, d d)");
        sync.export();
        sync.refuses("import", "t.s: 1 row", "id=2", "t.d: 1 row", "id=3");
    }

    @Test
    void identitiesGeneratedColumnsAndLargeValuesArrive() {
        sync.both("""
                CREATE TABLE item (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, serial_no int GENERATED ALWAYS AS IDENTITY, n int, twice int GENERATED ALWAYS AS (n * 2) STORED, body text);
                CREATE TABLE part (item int REFERENCES item ON DELETE CASCADE);
                CREATE TABLE derived (n int, k int GENERATED ALWAYS AS (n + 1) STORED PRIMARY KEY, note text);
                CREATE TABLE nothing ()""");
        source.run(
                "INSERT INTO item (n, body) VALUES (1, repeat('q\"', 15000000)), (2, ''); INSERT INTO part VALUES (2); INSERT INTO derived (n) VALUES (1), (2)");
        source.run("INSERT INTO nothing DEFAULT VALUES");
        sync.ferryAndCompare();
        source.run(
                "UPDATE item SET n = 7, serial_no = DEFAULT WHERE id = 2; UPDATE derived SET note = 'x' WHERE n = 1; UPDATE derived SET n = 5 WHERE n = 2");
        sync.ferryAndCompare();
        assertThat(target.value("SELECT count(*) FROM nothing")).isEqualTo("1");
        sync.command("verify").succeeded();
    }

    @Test
    void namesStayTextInSqlAndInObjectNames() {
        source.run("""
                CREATE SCHEMA "a.b ../{{c}}"; CREATE TABLE "a.b ../{{c}}"."${x}"" USING %s; --?" ("?" serial PRIMARY KEY, "{d 'x'}" text UNIQUE, "%1$s" int, s int, t int, "select" int);
                CREATE INDEX "i USING j" ON "a.b ../{{c}}"."${x}"" USING %s; --?" ("%1$s");
                INSERT INTO "a.b ../{{c}}"."${x}"" USING %s; --?" ("{d 'x'}") VALUES ('one'), ('two');
                CREATE TABLE "Item" (id int PRIMARY KEY); CREATE TABLE item (id int PRIMARY KEY)""");
        assertThat(sync.exporter("excludedTypes", "Item").ferry().output()).doesNotContain("Could not");
        source.run("""
                UPDATE "a.b ../{{c}}"."${x}"" USING %s; --?" SET "{d 'x'}" = "{d 'x'}" || '!';
                UPDATE "a.b ../{{c}}"."${x}"" USING %s; --?" SET "{d 'x'}" = CASE "?" WHEN 1 THEN 'two' ELSE 'one' END; DROP TABLE "Item" """);
        sync.ferryAndCompare();
        assertThat(sync.dataFiles())
                .allMatch(file ->
                        file.getParent().getParent().equals(sync.prefix().resolve("data")));
    }
}
