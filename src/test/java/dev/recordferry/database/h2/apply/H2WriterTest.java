package dev.recordferry.database.h2.apply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.RowWriter.Counts;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Target;
import dev.recordferry.database.h2.Ferry;
import dev.recordferry.database.h2.TestDatabase;
import dev.recordferry.database.h2.WithFerry;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class H2WriterTest extends WithFerry {
    private static final String FAMILY = """
            CREATE TABLE parent (id INT PRIMARY KEY, code VARCHAR UNIQUE);
            CREATE TABLE child (id INT PRIMARY KEY, parent INT REFERENCES parent ON DELETE CASCADE)""";

    private static Counts of(Map<TableName, Counts> counts, String table) {
        return counts.get(TestDatabase.name(table));
    }

    private List<String> blockers() {
        return ferry.blockers().stream()
                .map(b -> b.kind() + " " + b.table() + b.columns() + " " + b.rows() + " " + b.keys())
                .toList();
    }

    @Test
    void aCycleOfRequiredReferencesAppliesAndTheChecksAreBackOn() {
        ferry.both("""
                CREATE TABLE team (id INT PRIMARY KEY, code VARCHAR NOT NULL UNIQUE, lead INT NOT NULL);
                CREATE TABLE member (id INT PRIMARY KEY, team INT NOT NULL REFERENCES team ON DELETE CASCADE, boss INT REFERENCES member);
                ALTER TABLE team ADD FOREIGN KEY (lead) REFERENCES member""");
        source.sql.run("""
                SET REFERENTIAL_INTEGRITY FALSE; INSERT INTO team VALUES (1, 'north', 10), (2, 'south', 20);
                INSERT INTO member VALUES (10, 1, 11), (11, 1, 20), (20, 2, NULL)""");
        ferry.syncToEqual();
        assertThat(ferry.reported).anyMatch(line -> line.contains("readers wait"));
        source.sql.run("UPDATE team SET code = CASE id WHEN 1 THEN 'south' ELSE 'north' END");
        ferry.syncToEqual();
        source.sql.run(
                "DELETE FROM team WHERE id = 2; INSERT INTO team VALUES (3, 'north', 20); UPDATE member SET team = 3 WHERE team = 2");
        ferry.syncToEqual();
        assertThatThrownBy(() -> target.sql.run("INSERT INTO member VALUES (99, 99, NULL)"))
                .hasMessageContaining("Referential");
        assertThatThrownBy(() -> target.sql.run("INSERT INTO team VALUES (99, 'x', 99)"))
                .hasMessageContaining("Referential");
    }

    @Test
    void optionalCyclesAndSwapsNeedNoLastResort() {
        source.sql.run("""
                CREATE TABLE person (id INT PRIMARY KEY, rank INT UNIQUE, boss INT REFERENCES person, edits INT ON UPDATE 99);
                INSERT INTO person VALUES (1, 1, NULL, 0), (2, 2, 1, 0), (3, 3, 2, 0); UPDATE person SET boss = 3, edits = 0 WHERE id = 1""");
        ferry.syncToEqual();
        assertThat(ferry.reported).isEmpty();
        for (String change : List.of(
                "UPDATE person SET rank = 4 - rank, edits = edits",
                "DELETE FROM person; INSERT INTO person VALUES (4, 1, 4, 0)")) {
            source.sql.run(change);
            ferry.syncToEqual();
            assertThat(ferry.reported).isEmpty();
        }
    }

    @Test
    void theTargetsOwnRulesApplyAndAreCounted() {
        ferry.both(FAMILY);
        source.sql.run("INSERT INTO parent VALUES (1, 'a'), (2, 'b'); INSERT INTO child VALUES (1, 1), (2, 1)");
        ferry.sync();
        target.sql.run("""
                INSERT INTO child VALUES (9, 1);
                CREATE TABLE note (child INT DEFAULT 2 REFERENCES child ON DELETE SET DEFAULT, parent INT REFERENCES parent ON DELETE SET NULL,
                  code VARCHAR REFERENCES parent (code) ON UPDATE CASCADE);
                INSERT INTO note VALUES (9, 1, 'b')""");
        source.sql.run(
                "UPDATE child SET parent = 2 WHERE id = 2; DELETE FROM parent WHERE id = 1; UPDATE parent SET code = 'c'");
        Map<TableName, Counts> counts = ferry.sync();
        assertThat(of(counts, "CHILD")).isEqualTo(new Counts(0, 1, 1, 0, 1, 0, 0));
        assertThat(of(counts, "NOTE").cascaded()).isEqualTo(1);
        assertThat(target.rows("TABLE child")).containsExactly("2 2");
        assertThat(target.rows("TABLE note")).containsExactly("2 null c");
    }

    @Test
    void childrenStayWhenTheirParentsValueMovesToAnotherRow() {
        source.sql.run("""
                CREATE TABLE parent (id INT PRIMARY KEY, code VARCHAR UNIQUE); INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, 'c');
                CREATE TABLE child (id INT PRIMARY KEY, code VARCHAR REFERENCES parent (code) ON DELETE CASCADE ON UPDATE CASCADE);
                INSERT INTO child VALUES (1, 'a'), (2, 'b'), (3, 'c')""");
        ferry.sync();
        source.sql.run("UPDATE parent SET id = CASE id WHEN 3 THEN 4 ELSE 3 - id END");
        assertThat(ferry.syncToEqual()).containsOnlyKeys(TestDatabase.name("PARENT"));
    }

    @Test
    void keptRowsAreNeverTouched() {
        ferry.both(FAMILY);
        source.sql.run("INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, NULL)");
        target.sql.run("INSERT INTO parent VALUES (1, 'own')");
        ferry.keep.put("PARENT", "parent.code LIKE 'own%' -- ours?");
        ferry.keep.put("CHILD", "id > 8");
        assertThat(of(ferry.sync(), "PARENT")).isEqualTo(new Counts(2, 0, 0, 1, 0, 0, 0));
        target.sql.run("INSERT INTO child VALUES (9, 2)");
        source.sql.run("DELETE FROM parent");
        ferry.sourceWins = true;
        assertThat(blockers()).containsExactly("KEPT CHILD[PARENT] 1 [ID=9]");
        target.sql.run("DELETE FROM child");
        assertThat(of(ferry.sync(), "PARENT")).isEqualTo(new Counts(0, 0, 2, 1, 0, 0, 0));
        assertThat(target.rows("TABLE parent")).containsExactly("1 own");
    }

    @Test
    void oneReportHasEveryKindOfBlocker() {
        source.sql.run(
                "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR, n INT, up INT, d INT); INSERT INTO t VALUES (0, 'zero', 1, NULL, 1)");
        target.sql.run("""
                CREATE DOMAIN small AS INT CHECK (VALUE < 9);
                CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR_IGNORECASE(4) NOT NULL UNIQUE, n INT CHECK (n > 0), up INT REFERENCES t, d small);
                CREATE TABLE own (t INT REFERENCES t)""");
        ferry.sync();
        target.sql.run("INSERT INTO t VALUES (100, 'own', 1, NULL, 1); INSERT INTO own VALUES 0");
        source.sql.run("""
                DELETE FROM t; INSERT INTO t VALUES (1, 'too long', 1, NULL, 1), (2, NULL, 1, 1, 1), (3, 'c', 0, NULL, 1),
                  (4, 'own', 1, NULL, 1), (5, 'e', 1, NULL, 1), (6, 'E', 1, NULL, 1), (7, 'g', 1, 77, 1), (8, 'h', 1, NULL, 9)""");
        assertThat(blockers())
                .containsExactlyInAnyOrder(
                        "VALUE T[V] 1 [ID=1]",
                        "NULL T[V] 1 [ID=2]",
                        "CHECK T[N] 1 [ID=3]",
                        "UNIQUE T[V] 1 [ID=4]",
                        "DUPLICATE T[V] 2 [ID=5, ID=6]",
                        "MISSING_PARENT T[UP] 1 [ID=7]",
                        "VALUE T[D] 1 [ID=8]",
                        "STILL_REFERENCED T[ID] 1 [ID=0]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NUMERIC(9, 3)|1.005|NUMERIC(9, 2)",
                "NUMERIC(9, 1)|1.5|INT",
                "INT|300|TINYINT",
                "BIGINT|9007199254740993|DOUBLE PRECISION",
                "DOUBLE PRECISION|0.123456789012|REAL",
                "DECFLOAT|1.2345|DECFLOAT(3)",
                "INT|2|BOOLEAN",
                "VARCHAR|'ab  '|VARCHAR(3)",
                "VARCHAR|'abcd'|CHAR(3)",
                "VARCHAR|'A'|ENUM('a')",
                "VARCHAR|'{'|JSON",
                "VARBINARY|X'01'|BINARY(2)",
                "TIMESTAMP|'2026-01-01 10:00:00.5'|TIMESTAMP(0)",
                "TIMESTAMP|'2026-01-01 10:00:00'|DATE",
                "TIMESTAMP WITH TIME ZONE|'2026-01-01 10:00:00+02'|TIMESTAMP",
                "INTERVAL DAY TO HOUR|INTERVAL '1 1' DAY TO HOUR|INTERVAL DAY",
                "INT ARRAY|ARRAY[1, 2]|INT ARRAY[1]",
                "ROW(a TIME(1))|ROW(TIME '01:00:00.5')|ROW(a TIME(0))"
            })
    void noValueIsRoundedOrCut(String typeValueAndNarrowerType) {
        String[] parts = typeValueAndNarrowerType.split("\\|", -1);
        source.sql.run(
                "CREATE TABLE t (id INT PRIMARY KEY, v " + parts[0] + "); INSERT INTO t VALUES (1, " + parts[1] + ")");
        target.sql.run("CREATE TABLE t (id INT PRIMARY KEY, v " + parts[2] + ")");
        assertThat(blockers()).containsExactly("VALUE T[V] 1 [ID=1]");
    }

    @Test
    void aCheckThatReadsAnotherTableSeesItsNewRows() {
        source.sql.run("""
                CREATE TABLE z (id INT PRIMARY KEY); INSERT INTO z VALUES 1;
                CREATE TABLE a (id INT PRIMARY KEY CHECK (id IN (SELECT id FROM z))); INSERT INTO a VALUES 1""");
        ferry.syncToEqual();
        assertThat(target.catalog().tables().get(0).constraints()).hasSize(2);
    }

    @Test
    void theSourceWinsOverRowsInItsWay() {
        ferry.both(FAMILY);
        source.sql.run("INSERT INTO parent VALUES (1, 'a')");
        ferry.sync();
        target.sql.run("""
                INSERT INTO parent VALUES (9, 'b'); INSERT INTO child VALUES (9, 9);
                CREATE TABLE own (parent INT REFERENCES parent); INSERT INTO own VALUES 1, 9, NULL""");
        source.sql.run("UPDATE parent SET id = 2, code = 'b'");
        ferry.sourceWins = true;
        Map<TableName, Counts> counts = ferry.sync();
        assertThat(of(counts, "PARENT")).isEqualTo(new Counts(1, 0, 1, 0, 0, 1, 0));
        assertThat(of(counts, "CHILD").cascaded()).isEqualTo(1);
        assertThat(of(counts, "OWN").displaced()).isEqualTo(2);
        assertThat(target.rows("SELECT * FROM parent, own")).containsExactly("2 b null");
    }

    @Test
    void aParentGoesThoughItsRuleNamesADefaultThatIsNotThere() {
        source.sql.run("CREATE TABLE parent (id INT PRIMARY KEY); INSERT INTO parent VALUES 1, 2");
        ferry.sync();
        target.sql.run(
                "CREATE TABLE own (parent INT REFERENCES parent ON DELETE SET DEFAULT); INSERT INTO own VALUES 1");
        source.sql.run("DELETE FROM parent WHERE id = 2");
        ferry.sync();
        assertThat(target.rows("SELECT * FROM parent, own")).containsExactly("1 1");
    }

    @Test
    void aMissingParentGetsItsStandIn() {
        source.sql.run(
                "CREATE TABLE post (id INT PRIMARY KEY, author INT, editor INT); INSERT INTO post VALUES (1, 981, 981), (2, 5, 5)");
        target.sql.run("""
                CREATE TABLE users (id INT PRIMARY KEY); INSERT INTO users VALUES 5, 6;
                CREATE TABLE post (id INT PRIMARY KEY, author INT REFERENCES users, editor INT REFERENCES users)""");
        ferry.missingParents.putAll(Map.of("AUTHOR", Optional.of("6"), "EDITOR", Optional.empty()));
        assertThat(of(ferry.sync(), "POST").reparented()).isEqualTo(2);
        assertThat(target.rows("TABLE post")).containsExactly("1 6 null", "2 5 5");
    }

    @Test
    void aRowThatWasNotSentGetsTheStandInRatherThanFollowItsParent() {
        source.sql.run("""
                CREATE TABLE users (id INT PRIMARY KEY); INSERT INTO users VALUES 5, 6;
                CREATE TABLE post (id INT PRIMARY KEY, author INT); INSERT INTO post VALUES (1, 5), (2, 6)""");
        target.sql.run("""
                CREATE TABLE users (id INT PRIMARY KEY);
                CREATE TABLE post (id INT PRIMARY KEY, author INT REFERENCES users ON DELETE CASCADE)""");
        ferry.missingParents.put("AUTHOR", Optional.of("6"));
        ferry.sync();
        source.sql.run("DELETE FROM users WHERE id = 5");
        assertThat(of(ferry.sync(), "POST")).isEqualTo(new Counts(0, 1, 0, 0, 0, 0, 1));
        assertThat(target.rows("TABLE post")).containsExactly("1 6", "2 6");
    }

    @Test
    void theTargetsOwnColumnsKeepTheirValuesEvenWhereARowMustBeInsertedAgain() {
        source.sql.run(
                "CREATE TABLE t (id INT PRIMARY KEY, serial INT, v INT); INSERT INTO t VALUES (1, 1, 1), (2, 2, 2)");
        target.sql.run("""
                CREATE TABLE t (id INT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, serial INT GENERATED ALWAYS AS IDENTITY,
                  v INT ON UPDATE -1, theme VARCHAR DEFAULT 'light' ON UPDATE 'changed' NOT NULL, twice INT AS (v * 2) UNIQUE);
                CREATE TABLE own (t INT REFERENCES t ON DELETE CASCADE)""");
        ferry.sync();
        target.sql.run("UPDATE t SET theme = 'dark', v = v; INSERT INTO own VALUES 1, 2");
        source.sql.run("UPDATE t SET v = 3 - v, serial = serial * serial; INSERT INTO t VALUES (3, 3, 3)");
        assertThat(of(ferry.sync(), "T")).isEqualTo(new Counts(1, 2, 0, 0, 0, 0, 0));
        assertThat(target.rows("TABLE t ORDER BY id")).containsExactly("1 1 2 dark 4", "2 4 1 dark 2", "3 3 3 light 6");
        assertThat(target.rows("TABLE own")).hasSize(2);
    }

    @Test
    void aTableWithoutAKeyIsReplacedButForKeptRows() {
        ferry.both("CREATE TABLE loose (n INT, note VARCHAR)");
        source.sql.run("INSERT INTO loose VALUES (1, 'twin'), (1, 'twin'), (NULL, NULL)");
        target.sql.run("INSERT INTO loose VALUES (7, 'own'), (8, NULL)");
        ferry.keep.put("LOOSE", "note = 'own'");
        ferry.sync();
        assertThat(target.rows("TABLE loose")).containsExactlyInAnyOrder("1 twin", "1 twin", "null null", "7 own");
    }

    /** Fails whatever fires it. */
    public static final class Alarm implements org.h2.api.Trigger {
        @Override
        public void fire(Connection connection, Object[] before, Object[] after) {
            throw new AssertionError("fired");
        }
    }

    @Test
    void aTriggerThatWouldFireStopsTheImport() {
        ferry.both(FAMILY);
        target.sql.run("CREATE TRIGGER alarm BEFORE DELETE ON child FOR EACH ROW CALL '" + Alarm.class.getName() + "'");
        source.sql.run("INSERT INTO parent VALUES (1, 'a')");
        ferry.syncToEqual();
        target.sql.run("INSERT INTO child VALUES (9, 1)");
        source.sql.run("DELETE FROM parent");
        assertThatThrownBy(ferry::sync).hasMessageContaining("trigger ALARM of CHILD would fire on DELETE");
        assertThat(target.rows("TABLE child")).hasSize(1);
    }

    @Test
    void keysStreamWhileDeletesAreStagedAndRowsAreFoundByKey() {
        ferry.both(FAMILY);
        target.sql.run("INSERT INTO parent VALUES (1, 'a'), (2, 'own'), (3, NULL)");
        ferry.keep.put("PARENT", "code = 'own'");
        Table table = source.catalog().table(TestDatabase.name("PARENT")).orElseThrow();
        TableMapping destination = ferry.destination(table, table);
        try (Target open = target.database().target("primary");
                LineReader keys = open.writer().keys(destination)) {
            assertThat(open.writer().current(destination, Ferry.bytes(Stream.of("3", "4", "x"))))
                    .map(line -> line.map(Lines::split).toString())
                    .containsExactly("Optional[[3, null]]", "Optional.empty", "Optional.empty");
            for (byte[] key = keys.next(); key != null; key = keys.next()) {
                open.writer().stage(destination, Operation.DELETE, List.of(key));
            }
            assertThat(keys.next()).isNull();
            open.writer().apply(false, ferry.report);
            open.commit();
        }
        assertThat(target.rows("TABLE parent")).containsExactly("2 own");
    }

    @Property(tries = 12)
    void anyConsistentStateFollowsAnyOther(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> rules = List.of("CASCADE", "RESTRICT", "SET NULL");
        Supplier<String> rule =
                () -> " ON DELETE " + rules.get(random.nextInt(3)) + " ON UPDATE " + rules.get(random.nextInt(3));
        try (Ferry pair = new Ferry(new TestDatabase("jdbc:h2:mem:from"), new TestDatabase("jdbc:h2:mem:to"))) {
            String column = "(id INT PRIMARY KEY, code INT NOT NULL UNIQUE, own INT, other INT"
                    + (random.nextBoolean() ? " NOT NULL)" : ")");
            pair.source.sql.run("CREATE TABLE a " + column + "; CREATE TABLE b " + column
                    + "; ALTER TABLE a ADD FOREIGN KEY (own) REFERENCES a" + rule.get()
                    + "; ALTER TABLE a ADD FOREIGN KEY (other) REFERENCES b (code)" + rule.get()
                    + "; ALTER TABLE b ADD FOREIGN KEY (own) REFERENCES b (code)" + rule.get()
                    + "; ALTER TABLE b ADD FOREIGN KEY (other) REFERENCES a" + rule.get()
                    + "; SET REFERENTIAL_INTEGRITY FALSE");
            for (int round = 0; round < 5; round++) {
                List<List<Integer>> picks = Stream.generate(() ->
                                random.ints(0, 5).distinct().limit(3).boxed().toList())
                        .limit(4)
                        .toList();
                pair.source.sql.run("DELETE FROM a; DELETE FROM b");
                for (int i = 0; i < 3; i++) {
                    List<Integer> aIds = picks.get(0);
                    List<Integer> bCodes = picks.get(3);
                    pair.source.sql.run(
                            "INSERT INTO a VALUES (?, ?, ?, ?)",
                            aIds.get(i),
                            picks.get(1).get(i),
                            aIds.get(random.nextInt(3)),
                            bCodes.get(random.nextInt(3)));
                    pair.source.sql.run(
                            "INSERT INTO b VALUES (?, ?, ?, ?)",
                            picks.get(2).get(i),
                            bCodes.get(i),
                            bCodes.get(random.nextInt(3)),
                            aIds.get(random.nextInt(3)));
                }
                assertThat(pair.syncToEqual().values()).allMatch(counts -> counts.cascaded() == 0);
            }
        }
    }
}
