package dev.recordferry.database.postgres.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A scan of PostgreSQL reads only the rows that were written, wherever that is safe. */
class XminFilterTest {
    /** Enough WAL for a choice between decoding and scanning, with the statistics up to date. */
    private static final String BACKLOG = """
            SELECT pg_logical_emit_message(true, 'other', repeat('x', 1000000)) FROM generate_series(1, 70);
            SELECT pg_stat_force_next_flush()""";

    @TempDir
    Path folder;

    @Test
    void aFewChangesCostFewBytesAndAPartOfTheState() throws IOException {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run("""
                    CREATE TABLE t (id int PRIMARY KEY, v text);
                    INSERT INTO t SELECT n, 'a value of some length' FROM generate_series(1, 300000) n; ANALYZE t""");
            double all = bytesRead(sync.export());
            List<Path> shards = sync.files().stream()
                    .filter(file -> file.toString().endsWith(".state.zst"))
                    .toList();
            assertThat(shards).hasSize(2);

            int sufficed = 0;
            for (Path shard : shards) {
                Path aside = Files.move(shard, folder.resolve("aside"));
                sync.export("--dry-run").says("Read 0 rows");
                Files.move(aside, shard);
            }
            sync.source.run("UPDATE t SET v = 'b' WHERE id = 7; DELETE FROM t WHERE id = 8");
            for (Path shard : shards) {
                Path aside = Files.move(shard, folder.resolve("aside"));
                sufficed += sync.command("export", "--dry-run").code() == 0 ? 1 : 0;
                Files.move(aside, shard);
            }
            assertThat(sufficed).isOne();
            sync.export().says("Read 1 row", "1 new or changed, 1 deleted");

            sync.source.run("UPDATE t SET v = 'c' WHERE id % 100 = 1");
            assertThat(bytesRead(sync.export().says("3,000 new or changed"))).isLessThan(all * 0.05);
            sync.source.run("DELETE FROM t WHERE id % 1000 = 1 OR id = 2");
            assertThat(bytesRead(sync.export().says("301 deleted"))).isLessThan(all * 0.05);
            assertThat(sync.sent()).hasSize(301).contains("{\"id\":299001}");
            sync.source.run("VACUUM FULL t");
            sync.export().says("Read 299,698 rows", "No changes");
            sync.export().says("Read 0 rows", "No changes");
        }
    }

    @Test
    void deletesAreFoundOnASourceThatAllowsNoTemporaryFiles() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            String set = "DO $$ BEGIN EXECUTE format('ALTER DATABASE %%I SET %s', current_database()); END $$";
            sync.source.run(
                    "CREATE TABLE t AS SELECT n AS id FROM generate_series(1, 750000) n; ALTER TABLE t ADD PRIMARY KEY (id)");
            for (String setting :
                    List.of("work_mem = 512", "temp_file_limit = 0", "max_parallel_workers_per_gather = 0")) {
                sync.source.run(set.formatted(setting));
            }
            sync.export();

            sync.source.run("DELETE FROM t WHERE id = 7");
            sync.export().says("Read 0 rows", "1 deleted");

            // A sort of these rows needs more memory than the export allows itself.
            sync.source.run(set.formatted("enable_hashagg = off"));
            sync.source.run("DELETE FROM t WHERE id = 8");
            sync.export().says("exceeded the source's temp_file_limit. Reading all rows instead.", "1 deleted");
            assertThat(sync.sent()).containsExactly("{\"id\":8}");
        }
    }

    /** Nearly empty pages make the table large enough for slices. The statistics then choose how it is counted. */
    @Test
    void deletesAreFoundWhetherOrNotTheStatisticsShowThem() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder);
                Sql session = sync.source.open()) {
            session.run("""
                    CREATE TABLE t (id smallint, line int, v text, PRIMARY KEY (id, line)) WITH (fillfactor = 10);
                    INSERT INTO t SELECT n / 2, n % 2, repeat('x', 500) FROM generate_series(0, 8399) n; ANALYZE t""");
            sync.export();

            session.run(
                    "DELETE FROM t WHERE id % 100 = 63; UPDATE t SET v = 'y' WHERE id = 64; SELECT pg_stat_force_next_flush()");
            assertThat(bytesRead(sync.export().says("2 new or changed, 84 deleted")))
                    .as("counts and bitmaps, but no keys")
                    .isLessThan(2000);

            session.run("DELETE FROM t WHERE (id, line) = (7, 1) OR id > 4190; SELECT pg_stat_force_next_flush()");
            sync.export().says("Read 0 rows", "19 deleted");
            assertThat(sync.sent()).hasSize(19).contains("{\"id\":7,\"line\":1}");

            session.run("BEGIN; DELETE FROM t WHERE id = 1; SELECT pg_stat_force_next_flush(); ROLLBACK");
            sync.export().says("Read 0 rows", "No changes");

            sync.source.run("SET track_counts = off; DELETE FROM t WHERE id = 1; RESET track_counts");
            sync.export().says("Read 0 rows", "2 deleted");
        }
    }

    @Test
    void aNullInAKeyFromTheSettingsIsNamedEvenIfRangesAreCountedFirst() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder).exporter("tables.t.key", "id");
                Sql session = sync.source.open()) {
            session.run(largeTable("t"));
            sync.export();

            session.run("""
                    DELETE FROM t WHERE id = 5000; INSERT INTO t VALUES (NULL, 'y'); SELECT pg_stat_force_next_flush()""");
            sync.refuses("export", "The key of t is set to id, but a row has NULL there");
        }
    }

    @Test
    void theBucketGetsNoStatisticsOfTablesThatAreNotExported() throws IOException {
        try (Sync sync = new Sync(Engine.POSTGRES, folder).exporter("excludedTypes", "hidden")) {
            sync.source.run(largeTable("t") + "; " + largeTable("hidden"));
            sync.export();

            assertThat(Files.readString(sync.prefix().resolve("heartbeat.json")))
                    .contains(" " + sync.source.value("SELECT 't'::regclass::oid") + "=")
                    .doesNotContain(" " + sync.source.value("SELECT 'hidden'::regclass::oid") + "=");
        }
    }

    /** With a page for each row, it is large enough for its statistics to be kept. */
    private static String largeTable(String name) {
        return """
                CREATE TABLE %1$s (id int UNIQUE, v text) WITH (fillfactor = 10);
                INSERT INTO %1$s SELECT n, repeat('x', 500) FROM generate_series(5000, 6100) n; ANALYZE %1$s""".formatted(name);
    }

    @Test
    void deletesCostFewBytesWhateverTheKey() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run("""
                    CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
                    CREATE TABLE by_uuid (id uuid PRIMARY KEY, n int);
                    INSERT INTO by_uuid SELECT md5(n::text)::uuid, n FROM generate_series(1, 5000) n;
                    CREATE TABLE by_text (id text COLLATE blind PRIMARY KEY, n int);
                    INSERT INTO by_text SELECT n || left(E'Aé\\t\\\\😀\\n' || repeat('x', 30), n % 30), n FROM by_uuid;
                    CREATE TABLE by_many (a int8, b bool, c char(4), d bytea, e timestamptz, n int, PRIMARY KEY (a, b, c, d, e));
                    INSERT INTO by_many SELECT n * 999999999::int8, n % 2 = 0, 'c', int4send(n), now(), n FROM by_uuid;
                    CREATE TABLE by_tenant (tenant int, id uuid, n int, PRIMARY KEY (tenant, id));
                    INSERT INTO by_tenant SELECT n % 20, id, n FROM by_uuid""");
            double all = bytesRead(sync.export());

            List<String> tables = List.of("by_uuid", "by_text", "by_many", "by_tenant");
            for (String table : tables) {
                sync.source.run("DELETE FROM " + table + " WHERE n % 499 = 0; UPDATE " + table
                        + " SET n = 0 WHERE n % 100 = 1");
            }

            assertThat(bytesRead(sync.export().says("Read 200 rows"))).isLessThan(all * 0.08);

            tables.forEach(table -> sync.source.run("DELETE FROM " + table + " WHERE n % 10 = 3"));

            assertThat(bytesRead(sync.export().says("Read 0 rows"))).isLessThan(all * 0.25);
            sync.importRuns();
            sync.assertSame();
        }
    }

    @Test
    void whatChangesRowsWithoutWritingThemHasTheTableReadWhole() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run("""
                    CREATE TYPE mood AS ENUM ('a'); CREATE TYPE pair AS (m mood[], n int);
                    CREATE TABLE t (id int PRIMARY KEY, p pair); INSERT INTO t VALUES (1, ROW('{a}', 5));
                    CREATE TABLE a (id int PRIMARY KEY, v text); INSERT INTO a VALUES (1, 'a'), (2, 'a');
                    CREATE TABLE b (LIKE a INCLUDING ALL); INSERT INTO b VALUES (1, 'b'), (2, 'b');
                    CREATE TABLE parted (LIKE a INCLUDING ALL) PARTITION BY RANGE (id);
                    CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted VALUES (1, 'p'), (2, 'p');
                    CREATE TABLE named (id int PRIMARY KEY, r regclass); INSERT INTO named VALUES (1, 'a')""");
            sync.export();
            sync.export().says("Read 1 row", "No changes");

            sync.source.run("ALTER TYPE mood RENAME VALUE 'a' TO 'b'");
            sync.export().says("Read 2 rows");
            assertThat(sync.sent()).singleElement().asString().contains("({b},5)");

            sync.source.run("ALTER TYPE pair DROP ATTRIBUTE n, ADD ATTRIBUTE n int");
            sync.export();
            assertThat(sync.sent()).singleElement().asString().contains("({b},)");

            sync.source.run("ALTER TABLE a RENAME TO c; ALTER TABLE b RENAME TO a; ALTER TABLE c RENAME TO b");
            sync.export().says("Read 5 rows");
            assertThat(sync.sent()).hasSize(5);

            sync.source.run("""
                    ALTER TABLE parted DETACH PARTITION part; DROP TABLE part; ALTER TABLE parted ATTACH PARTITION a DEFAULT;
                    ALTER TABLE b DROP v, ADD v text DEFAULT 'new'""");
            sync.export();
            assertThat(sync.sent())
                    .containsExactlyInAnyOrder(
                            "{\"id\":1,\"v\":\"b\"}",
                            "{\"id\":2,\"v\":\"b\"}",
                            "{\"id\":1,\"v\":\"new\"}",
                            "{\"id\":2,\"v\":\"new\"}");
            sync.export("--full").says("Read 6 rows");
        }
    }

    @Test
    void aConditionIsFilteredOnlyWhileItIsUnchangedAndDependsOnTheRowAlone() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder).exporter("tables.t.where", "v < 3")) {
            sync.source.run("""
                    CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT n, n FROM generate_series(1, 9) n;
                    CREATE TABLE wanted (id int); INSERT INTO wanted VALUES (5)""");
            sync.ferry();
            sync.source.run("UPDATE t SET v = 11 - v WHERE id IN (2, 9)");
            sync.export().says("Read 1 row", "1 new or changed, 1 deleted");

            sync.exporter("tables.t.where", "v > 7").export().says("Read 2 rows", "2 new or changed, 2 deleted");

            sync.exporter("tables.t.where", "id IN (TABLE wanted)").export();
            sync.source.run("UPDATE wanted SET id = 6");
            sync.ferry();
            assertThat(sync.target.rows("SELECT id FROM t")).containsExactly("6");
        }
    }

    @Test
    void maskedKeysAreDeletedByTheirMasksAndUniquenessIsCheckedAgainstUnwrittenRows() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)
                .exporter("maskSecret", "0123456789abcdef0123456789abcdef")
                .exporter("mask.people.email", "email")
                .exporter("mask.people.visits", "keep")
                .exporter("mask.notes.id", "keep")
                .exporter("tables.notes.key", "id")) {
            sync.source.run("""
                    CREATE TABLE people (email text PRIMARY KEY, visits int);
                    INSERT INTO people SELECT 'real' || n || '@shop.test', n FROM generate_series(1, 4) n;
                    CREATE TABLE notes (id int); INSERT INTO notes VALUES (1), (2)""");
            sync.ferry();
            sync.source.run("DELETE FROM people WHERE visits = 1; UPDATE people SET visits = 20 WHERE visits = 2");
            sync.export().says("Read 1 row", "1 new or changed, 1 deleted");
            assertThat(sync.sent()).noneMatch(line -> line.contains("real"));
            sync.importRuns();
            assertThat(sync.target.rows("SELECT visits FROM people")).containsExactlyInAnyOrder("20", "3", "4");

            sync.source.run("UPDATE notes SET id = 1 WHERE id = 2");
            sync.refuses("export", "two rows have the same values");
        }
    }

    @Test
    void aCheckForDuplicatesReadsOnlyItsOwnColumns() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder).exporter("tables.t.key", "b,d")) {
            sync.source.run("""
                    CREATE TABLE t (a int, b int, c int, d int, e int);
                    INSERT INTO t SELECT 0, n / 10, 0, n % 10, 0 FROM generate_series(1000, 9999) n""");
            sync.export();

            sync.source.run("UPDATE t SET c = 1 WHERE (b, d) = (100, 1)");
            assertThat(bytesRead(sync.export().says("Read 1 row"))).isLessThan(9000 * ("100\t1\n".length() + 1));

            sync.source.run("UPDATE t SET d = 2 WHERE (b, d) = (100, 1)");
            sync.refuses("export", "two rows have the same values");
        }
    }

    @Test
    void maskedUniqueColumnsAreReadWholeOnlyIfTheirHashIsShort() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)
                .exporter("maskSecret", "0123456789abcdef0123456789abcdef")
                .exporter("mask.people.email", "email")
                .exporter("mask.people.login", "username")
                .exporter("mask.guests.login", "username")) {
            sync.source.run("""
                    CREATE TABLE people (id int PRIMARY KEY, team int, email text UNIQUE, login text, UNIQUE (team, login));
                    CREATE UNIQUE INDEX ON people (lower(login));
                    CREATE TABLE guests (id int PRIMARY KEY, login varchar(10) UNIQUE);
                    INSERT INTO people SELECT n, n % 7, n || '@shop.test', 'real' || n FROM generate_series(1, 5000) n;
                    INSERT INTO guests SELECT id, login FROM people""");
            sync.exporter("mask.*.*", "keep");
            double all = bytesRead(sync.export());

            sync.source.run("UPDATE people SET email = 'new.' || email WHERE id % 100 = 0");
            assertThat(bytesRead(sync.export().says("50 new or changed"))).isLessThan(all * 0.05);
            sync.source.run("UPDATE guests SET login = 'other' WHERE id = 1");
            assertThat(bytesRead(sync.export().says("1 new or changed"))).isGreaterThan(5000 * "real100".length());

            sync.importRuns();
            assertThat(sync.target.value("SELECT count(DISTINCT email) FROM people WHERE email LIKE '%@example.%'"))
                    .isEqualTo("5000");
        }
    }

    @Test
    void aValueThatARowGroupKeepsIsCheckedAgainstTheMasksOfUnwrittenRows() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)
                .exporter("maskSecret", "0123456789abcdef0123456789abcdef")
                .exporter("tables.people.rows.staff", "staff")
                .exporter("mask.people.email", "email")
                .exporter("mask.people.email@staff", "keep")
                .exporter("mask.people.staff", "keep")) {
            sync.source.run("""
                    CREATE TABLE people (id int PRIMARY KEY, email text UNIQUE, staff boolean);
                    INSERT INTO people SELECT n, n || '@shop.test', n = 1 FROM generate_series(1, 9) n""");
            sync.ferry();
            sync.source.run("UPDATE people SET email = 'lead@shop.test' WHERE id = 1");
            sync.export().says("Read 1 row");

            String masked = sync.target.value("SELECT email FROM people WHERE id = 2");
            sync.source.run("UPDATE people SET email = '" + masked + "' WHERE id = 1");

            sync.refuses("export", "collide in email");
        }
    }

    @Test
    void aNewCollationThatSwapsTheMatchingRowsIsNoticed() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder).exporter("tables.t.where", "v < w")) {
            sync.source.run("""
                    CREATE TABLE t (id int PRIMARY KEY, v text COLLATE "C", w text);
                    INSERT INTO t VALUES (1, 'B', 'a'), (2, 'a', 'B')""");
            sync.export();

            sync.source.run("ALTER TABLE t ALTER v TYPE text COLLATE \"und-x-icu\"");

            sync.export().says("Read 1 row", "1 new or changed, 1 deleted");
        }
    }

    /** The heartbeat is made to claim that the first run has a row that only the second had. */
    @Test
    void countsThatDoNotAddUpHaveAllRowsRead() throws IOException {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
            sync.export();
            sync.source.run("INSERT INTO t VALUES (2)");
            sync.export();
            Path heartbeat = sync.prefix().resolve("heartbeat.json");
            Files.writeString(heartbeat, Files.readString(heartbeat).replace("\"run\":2", "\"run\":1"));
            Files.delete(sync.prefix().resolve("runs/0000000002.json"));

            sync.export().says("do not add up", "Read 2 rows", "1 new or changed");
        }
    }

    @Test
    void aLargeBacklogOfTheLogIsScannedUnlessAnOlderTransactionIsOpen() {
        try (Sync sync = LogSync.postgres(folder);
                Sql open = sync.source.open()) {
            String backlog =
                    "SELECT pg_logical_emit_message(true, 'other', repeat('x', 1000000)) FROM generate_series(1, 70)";
            sync.source.run(
                    "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT n, 0 FROM generate_series(1, 9) n");
            sync.ferry();
            open.run("BEGIN; UPDATE t SET v = 1 WHERE id = 1");
            sync.source.run("DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (10, 0); " + backlog);
            assertThat(sync.export().says("1 deleted").output()).doesNotContain("Scanning");

            open.run("COMMIT");
            sync.source.run("DELETE FROM t WHERE id = 3; " + backlog);
            sync.export().says("Scanning, since that is quicker", "1 new or changed, 1 deleted");

            sync.source.run("UPDATE t SET v = 4 WHERE id = 4");
            assertThat(sync.export().says("Read 1 row").output()).doesNotContain("Scanning");
            sync.importRuns();
            sync.assertSame();
        }
    }

    @Test
    void aBacklogThatIsSmallerThanTheTablesIsDecodedUnlessItHasManyChanges() {
        try (Sync sync = LogSync.postgres(folder);
                Sql session = sync.source.open()) {
            session.run("""
                    CREATE TABLE t (id int PRIMARY KEY, n int, v text) WITH (fillfactor = 10);
                    INSERT INTO t SELECT n, 0, repeat('x', 500) FROM generate_series(1, 24000) n;
                    ANALYZE t; SELECT pg_stat_force_next_flush()""");
            sync.export();
            session.run("DELETE FROM t WHERE id = 2; UPDATE t SET n = 1 WHERE id > 21000; " + BACKLOG);
            assertThat(sync.export().says("3,000 new or changed, 1 deleted").output())
                    .doesNotContain("Scanning");

            session.run(
                    "DELETE FROM t WHERE id = 3; " + "UPDATE t SET n = n + 1 WHERE id > 21000; ".repeat(9) + BACKLOG);
            sync.export().says("Scanning, since that is quicker", "Read 3,000 rows", "3,000 new or changed, 1 deleted");

            session.run("DELETE FROM t WHERE id = 4; " + BACKLOG);
            assertThat(sync.export().says("1 deleted").output()).doesNotContain("Scanning");
            sync.importRuns();
            sync.assertSame();
        }
    }

    /** Its 11,000 pages are more than the WAL, and fewer than the changes of either round. */
    @Test
    void aBacklogOfNarrowRowsIsDecodedUpToATwelfthOfThem() {
        try (Sync sync = LogSync.postgres(folder);
                Sql session = sync.source.open()) {
            session.run("""
                    CREATE TABLE t (id int PRIMARY KEY, n int) WITH (fillfactor = 10);
                    INSERT INTO t SELECT n, 0 FROM generate_series(1, 240000) n;
                    ANALYZE t; SELECT pg_stat_force_next_flush()""");
            sync.export();
            session.run("UPDATE t SET n = 1 WHERE id <= 18000; " + BACKLOG);
            assertThat(sync.export().says("18,000 new or changed").output()).doesNotContain("Scanning");

            session.run("UPDATE t SET n = 2 WHERE id <= 22000; " + BACKLOG);
            sync.export().says("Scanning, since that is quicker", "22,000 new or changed");
        }
    }

    private static double bytesRead(Result export) {
        Matcher read = Pattern.compile("source, ([\\d.]+) (KB|MB) in all").matcher(export.output());
        assertThat(read.find()).as(export.output()).isTrue();
        return Double.parseDouble(read.group(1)) * (read.group(2).equals("MB") ? 1e6 : 1e3);
    }
}
