package dev.recordferry.database.mysql.log;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.database.ChangeLog;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.MySqlSourceTest;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.MariaDbServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlLogTest extends MySqlSourceTest {
    private static final String SCAN = "scan";
    private static final String TWO =
            "CREATE TABLE a (id int PRIMARY KEY, n int, pad text); CREATE TABLE b LIKE a; INSERT INTO a (id) VALUES (1), (2)";

    private ChangeLog.Position position;
    private Map<TableName, String> marks = Map.of();

    @Override
    protected Sync newSync(Path folder) {
        return new Sync(MariaDbServer.shared().newDatabase("follower"), Engine.H2.target(folder), folder)
                .exporter("capture", "log");
    }

    /** One run: for each table with news, its changed keys or {@link #SCAN}. Each key that is left must find its row. */
    private Map<String, Set<String>> poll(Runnable afterTheSnapshot) {
        Map<String, Set<String>> news = new TreeMap<>();
        try (ChangeLog log = database().changeLog("test")) {
            log.prepare(position, MySqlSourceTest::all, marks, null, line -> {});
            try (Snapshot snapshot = database()
                    .snapshot(tables -> all(tables).stream()
                            .filter(name -> !name.name().equals("excluded"))
                            .collect(toSet()))) {
                afterTheSnapshot.run();
                Map<TableName, ChangeLog.Coverage> words =
                        log.coverage(snapshot, snapshot.catalog().tables(), marks);
                Map<Table, ChangeLog.KeySink> sinks = new HashMap<>();
                for (Table table : snapshot.catalog().tables()) {
                    Set<String> keys = new TreeSet<>();
                    news.put(table.name().name(), keys);
                    if (words.get(table.name()).scanReason() != null) {
                        keys.add(SCAN);
                    } else {
                        sinks.put(table, sink(keys));
                    }
                }
                position = log.read(snapshot, sinks);
                marks = words.entrySet().stream()
                        .filter(word -> word.getValue().mark() != null)
                        .collect(
                                toMap(Map.Entry::getKey, word -> word.getValue().mark()));
            }
        }
        news.values().removeIf(Set::isEmpty);
        news.replaceAll((table, keys) -> keys.contains(SCAN) ? Set.of(SCAN) : keys);
        return news;
    }

    private static ChangeLog.KeySink sink(Set<String> keys) {
        return new ChangeLog.KeySink() {
            @Override
            public void add(byte[] key) {
                keys.add(String.join("|", Lines.split(key)));
            }

            @Override
            public void requireScan() {
                keys.add(SCAN);
            }
        };
    }

    private String after(String script) {
        source.run(script);
        return poll(() -> {}).toString();
    }

    @Test
    void itNamesTheKeysThatChangedAcrossFiles() {
        assertThat(after(TWO)).isEqualTo("{a=[scan], b=[scan]}");
        assertThat(
                        after(
                                "UPDATE a SET id = 3 WHERE id = 1; FLUSH BINARY LOGS; INSERT INTO b (id) VALUES (7); FLUSH BINARY LOGS"))
                .isEqualTo("{a=[1, 3], b=[7]}");
        assertThat(after("DELETE FROM a WHERE id = 2; ANALYZE TABLE b; CREATE TABLE excluded (n int)"))
                .isEqualTo("{a=[2]}");
        assertThat(after("BEGIN; DELETE FROM a; ROLLBACK")).isEqualTo("{}");
    }

    @Test
    void whatIsLoggedAfterTheSnapshotBelongsToTheNextRun() {
        after(TWO);
        // MySQL does not tell a snapshot's position, so there both runs look at the row.
        assertThat(poll(() -> source.run("UPDATE a SET n = 1 WHERE id = 1")))
                .hasToString(MariaDbServer.isMySql() ? "{a=[1]}" : "{}");
        assertThat(poll(() -> {})).hasToString("{a=[1]}");
    }

    @Test
    void aTableOfTheSameNameInAnotherDatabaseIsNoNews(@TempDir Path folder) {
        try (TestDatabase other = Engine.MARIADB.source(folder)) {
            other.run(TWO);
            after(TWO);
            other.run("DELETE FROM a");
            assertThat(poll(() -> {})).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '^', textBlock = """
            tinyint unsigned           ~ (0), (255)
            mediumint                  ~ (-8388608), (5)
            int(8) zerofill            ~ (4294967295), (5)
            bigint unsigned            ~ (18446744073709551615), (18446744073709551614)
            decimal(30,12)             ~ (-1.5), (0), (123456789012345678.000000000001), (-0.000000000001)
            varchar(300)               ~ ('a\\t\\0\\\\''🐪 '), (''), ('Zoë')
            char(100)                  ~ ('a  '), ('é'), ('')
            char(3) CHARSET latin1     ~ ('a'), ('B ')
            varchar(9) CHARSET utf8mb3 ~ ('é'), ('x')
            binary(4)                  ~ (X'01'), (X'00000000'), (X'20FF0020')
            varbinary(4)               ~ (X''), (X'0100')
            uuid                       ~ ('123e4567-e89b-12d3-a456-426614174000'), ('0190a000-0000-7000-8000-000000000100'), ('00000000-0000-0000-0000-000000000000')
            date                       ~ ('1582-10-10'), ('0001-01-01'), ('9999-12-31')
            datetime(3)                ~ ('2026-03-29 01:30:00.25'), ('1000-01-01 23:59:50')
            timestamp(6)               ~ ('2026-11-01 04:00:00.000001'), ('1970-01-01 00:00:01')
            """)
    void keysAreSpelledAsTheSnapshotSpellsThemAndFindTheirRows(String type, String values) {
        if (type.equals("uuid")) {
            MariaDbServer.assumeMariaDb();
        }
        after("""
                CREATE TABLE "tablé" (j json, t time(2) DEFAULT '-700:00:01.5', e enum('x') DEFAULT 'x', z datetime DEFAULT '0000-00-00', b bit(9) DEFAULT 3,
                  k %1$s NOT NULL, n int DEFAULT 1, PRIMARY KEY (n, k)); CREATE TABLE single (k %1$s PRIMARY KEY)""".formatted(type));
        source.run("INSERT INTO \"tablé\" (k) VALUES %1$s; INSERT INTO single VALUES %1$s".formatted(values));

        Map<String, Set<String>> news = poll(() -> {});

        try (Snapshot snapshot = snapshot()) {
            List<String> keys = rows(snapshot, "single");
            assertThat(news.get("single")).containsExactlyInAnyOrderElementsOf(keys);
            assertThat(news.get("tablé"))
                    .containsExactlyInAnyOrderElementsOf(
                            keys.stream().map(key -> "1|" + key).toList());
            assertThat(texts(snapshot.fetch(
                            table(snapshot, "single"),
                            keys.stream().map(Lines::field).toList())))
                    .containsExactlyInAnyOrderElementsOf(keys);
            assertThat(texts(snapshot.fetch(
                            table(snapshot, "tablé"),
                            keys.stream()
                                    .map(key -> Lines.join(List.of("1", key)))
                                    .toList())))
                    .hasSameSizeAs(keys);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '^', textBlock = """
            float                     ~ 0.1
            varchar(9) CHARSET sjis   ~ 'a'
            varchar(9) CHARSET latin1 ~ 'é'
            date                      ~ '2019-04-00'
            """)
    void aKeyThatItCannotSpellLeadsToAScan(String type, String value) {
        after("CREATE TABLE t (k " + type + " PRIMARY KEY)");
        assertThat(after("INSERT INTO t VALUES (" + value + ")")).isEqualTo("{t=[scan]}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '~', quoteCharacter = '^', textBlock = """
            TRUNCATE a                                                           ~ {a=[scan]}
            /* deploy */ ALTER TABLE `a` MODIFY n bigint; ALTER TABLE a MODIFY n int ~ {a=[scan]}
            RENAME TABLE a TO c, b TO a, c TO b                                  ~ {a=[scan], b=[scan]}
            SET sql_log_bin = 0; ALTER TABLE a ADD m int DEFAULT 3               ~ {a=[scan]}
            SET binlog_row_image = MINIMAL; UPDATE a SET n = 1                   ~ {a=[scan]}
            SET binlog_format = STATEMENT; UPDATE a SET n = 1                    ~ {a=[scan], b=[scan]}
            SET GLOBAL log_bin_compress = 1; UPDATE a SET pad = REPEAT('x', 999); SET GLOBAL log_bin_compress = 0 ~ {a=[scan], b=[scan]}
            """)
    void changesThatItCannotNameLeadToOneScan(String script, String news) {
        if (script.contains("log_bin_compress")) {
            MariaDbServer.assumeMariaDb();
        }
        after(TWO);
        assertThat(after(script)).isEqualTo(news);
        assertThat(after("INSERT INTO a (id) VALUES (9)")).isEqualTo("{a=[9]}");
    }

    @Test
    void aTransactionThatWasPreparedBeforeARunArrivesWhenItCommits() {
        after(TWO);
        try (Sql slow = source.open()) {
            slow.run("XA START 'x'; UPDATE a SET n = 1 WHERE id = 1; XA END 'x'; XA PREPARE 'x'");
            poll(() -> {});
            slow.run("XA COMMIT 'x'");
        }
        assertThat(poll(() -> {})).containsEntry("a", Set.of(SCAN));
    }

    @Test
    void childrenAreScannedOnlyWhenAChangeCanCascadeToThem() {
        after("""
                CREATE TABLE excluded (id int PRIMARY KEY, n int);
                CREATE TABLE mid (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES excluded (id) ON UPDATE CASCADE ON DELETE CASCADE);
                CREATE TABLE low (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES mid (id) ON DELETE SET NULL);
                CREATE TABLE firm (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES mid (id))""");
        assertThat(
                        after(
                                "INSERT INTO excluded VALUES (1, 1); INSERT INTO mid VALUES (1, 1), (2, 1); INSERT INTO low VALUES (1, 1); UPDATE excluded SET n = 2"))
                .isEqualTo("{low=[1], mid=[1, 2]}");
        assertThat(after("UPDATE excluded SET id = 2")).isEqualTo("{low=[scan], mid=[scan]}");
        assertThat(after("DELETE FROM mid WHERE id = 2")).isEqualTo("{low=[scan], mid=[2]}");
        assertThat(after("DELETE FROM excluded")).isEqualTo("{low=[scan], mid=[scan]}");
    }

    @Test
    void checkSaysWhichTablesAreAlwaysScanned(@TempDir Path folder) {
        try (MariaDbServer.Database other = MariaDbServer.shared().newDatabase("reader")) {
            other.run(TWO);
            source.run("""
                    CREATE TABLE plain (id int PRIMARY KEY); CREATE TABLE old (id int PRIMARY KEY) ENGINE = MyISAM;
                    CREATE TABLE child (id int PRIMARY KEY, FOREIGN KEY (id) REFERENCES %s.a (id) ON DELETE CASCADE)""".formatted(other.name()));

            sync.set("databases.source.allowNonTransactional", true)
                    .command("check")
                    .says("not transactional", "in another database");
        }
    }

    @Test
    void aLargeTransactionAndALargeRowArrive() {
        MariaDbServer.assumeMariaDb();
        source.run(TWO);
        sync.export();
        source.run("ALTER TABLE b MODIFY pad longtext, ADD more longtext");
        sync.export();
        source.run(
                "INSERT INTO a (id) SELECT seq FROM seq_3_to_5002; INSERT INTO b VALUES (1, 1, REPEAT('x', 9000000), REPEAT('y', 9000000))");

        assertThat(sync.export().output()).doesNotContain("scanned");

        assertThat(sync.sent()).hasSize(5001);
    }

    @Test
    void aUserWithoutReplicationRightsIsToldTheGrant() {
        MariaDbServer.assumeMariaDb();
        try (MariaDbServer.Database readable = MariaDbServer.shared().newDatabase("reader")) {
            readable.run(TWO);
            sync.database("source", readable)
                    .command("export")
                    .failed(1, "GRANT REPLICATION SLAVE, BINLOG MONITOR ON *.* TO 'reader'@'%';");
            readable.run("CREATE USER half IDENTIFIED BY '%s'; GRANT SELECT, BINLOG MONITOR ON *.* TO half"
                    .formatted(source.password()));
            sync.set("databases.source.user", "half").command("check").failed(1, "GRANT REPLICATION SLAVE");
        }
    }

    @Test
    void aUserWhoLogsInWithEd25519ReadsTheLog() {
        MariaDbServer.assumeMariaDb();
        source.run(TWO);
        source.run("""
                INSTALL SONAME 'auth_ed25519'; CREATE USER signer IDENTIFIED VIA ed25519 USING PASSWORD('pässword');
                GRANT SELECT, REPLICATION SLAVE, BINLOG MONITOR ON *.* TO signer""");
        sync.set("databases.source.user", "signer")
                .set("databases.source.password", "pässword")
                .export();
        source.run("DELETE FROM a WHERE id = 1");

        assertThat(sync.export().output()).doesNotContain("scanned");
        assertThat(sync.sent()).containsExactly("{\"id\":1}");
    }

    @Test
    void onRdsTheRemediesAreThoseOfRds() {
        var connections = new Connections(new DatabaseSettings("source", new Secret(source.url()), null, null));
        try (Sql sql = source.open()) {
            var off = new BinlogStatus(sql, connections, Map.of("basedir", "/rdsdbbin/mysql-8.4.5.R1/"));
            var mixed = new BinlogStatus(
                    sql,
                    connections,
                    Map.of("basedir", "/rdsdbbin/mariadb/", "log_bin", "ON", "binlog_format", "MIXED"));

            assertThatThrownBy(off::requireRowFormat).hasMessageContaining("automated backups");
            assertThatThrownBy(mixed::requireRowFormat)
                    .hasMessageContaining("parameter group")
                    .hasMessageNotContaining("SET GLOBAL");
            assertThat(off.purged("binlog.1")).hasMessageContaining("rds_set_configuration('binlog retention hours'");
            assertThat(new BinlogStatus(sql, connections).retentionAdvice()).isEmpty();
        }
    }

    @Test
    void anEncryptedLogWithoutChecksumsIsReadAsAnyOther() {
        MariaDbServer.assumeMariaDb();
        Path keys = sync.write("keys", "1;" + "5a".repeat(32));
        try (MariaDbServer own = MariaDbServer.start(
                "--plugin-load-add=file_key_management",
                "--file-key-management-filename=" + keys,
                "--encrypt-binlog",
                "--binlog-checksum=NONE",
                "--binlog-row-metadata=FULL")) {
            source = own.newDatabase("follower");
            after(TWO);
            assertThat(after("DELETE FROM a WHERE id = 1; FLUSH BINARY LOGS; INSERT INTO b (id) VALUES (5)"))
                    .isEqualTo("{a=[1], b=[5]}");
            assertThat(after("FLUSH BINARY LOGS")).isEqualTo("{}");
            assertThat(after("DELETE FROM a")).isEqualTo("{a=[2]}");
        }
    }

    @Test
    void aLogThatCannotServeStopsTheExportWithTheRemedy() {
        MariaDbServer.assumeMariaDb();
        try (MariaDbServer own = MariaDbServer.start()) {
            TestDatabase database = own.newDatabase("follower");
            database.run(TWO);
            sync.database("source", database).export();

            database.run("SET GLOBAL binlog_format = MIXED");
            sync.command("export").failed(1, "MIXED", "SET GLOBAL binlog_format = 'ROW'");

            database.run("SET GLOBAL binlog_format = ROW; DELETE FROM a WHERE id = 1; FLUSH BINARY LOGS");
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                database.run("PURGE BINARY LOGS BEFORE now() + INTERVAL 1 DAY");
                return database.rows("SHOW BINARY LOGS").size() == 1;
            });
            sync.command("export").failed(1, "purged", "capture=scan");
            sync.exporter("capture", "scan").export();
            assertThat(sync.sent()).containsExactly("{\"id\":1}");

            database.run("RESET MASTER");
            long reset = Long.parseLong(database.value("SELECT UNIX_TIMESTAMP()"));
            sync.exporter("capture", "log").export();
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> Long.parseLong(database.value("SELECT UNIX_TIMESTAMP()")) > reset);
            database.run("DELETE FROM a; RESET MASTER; INSERT INTO b (id) VALUES (1)");
            sync.command("export").failed(1, "purged or reset");

            database.run("SET GLOBAL gtid_slave_pos = '7-9-1'");
            sync.export("--restart");
            sync.command("check").says("log_slave_updates");
        }
    }
}
