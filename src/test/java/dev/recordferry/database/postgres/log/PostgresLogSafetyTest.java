package dev.recordferry.database.postgres.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Log capture breaks no write of the application, and leaves nothing in the source unnoticed. */
public class PostgresLogSafetyTest extends SyncTest {
    public static final String SLOTS = "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()";
    public static final String LEFT =
            SLOTS + " UNION ALL SELECT pubname FROM pg_publication UNION ALL SELECT evtname FROM pg_event_trigger";
    private static final String PUBLISHED = "SELECT tablename FROM pg_publication_tables";

    @Override
    protected Sync newSync(Path folder) {
        return LogSync.postgres(folder);
    }

    @BeforeEach
    void rows() {
        source.run("""
                CREATE DOMAIN number AS int; CREATE TABLE t (id number PRIMARY KEY, v int NOT NULL); INSERT INTO t VALUES (1, 1), (2, 2);
                CREATE TABLE other (id int PRIMARY KEY)""");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE t REPLICA IDENTITY FULL; ALTER TABLE t ADD g int GENERATED ALWAYS AS (v * 2) STORED",
                "ALTER TABLE t ADD g int GENERATED ALWAYS AS (v * 2) VIRTUAL; ALTER TABLE t REPLICA IDENTITY FULL",
                "ALTER TABLE t ADD g int GENERATED ALWAYS AS (id * 2) STORED; ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (g)",
                "ALTER TABLE t ADD g int NOT NULL GENERATED ALWAYS AS (id * 2) STORED UNIQUE; ALTER TABLE t REPLICA IDENTITY USING INDEX t_g_key",
                "CREATE UNIQUE INDEX bare ON t (id); ALTER TABLE t REPLICA IDENTITY USING INDEX bare",
                "SET session_replication_role = replica; ALTER TABLE t DROP CONSTRAINT t_pkey",
                "DROP DOMAIN number CASCADE",
                "alter table public.\"t\" set\n unlogged",
                "DO $$ BEGIN EXECUTE 'ALTER TABLE t SET ' || 'UNLOGGED'; END $$"
            })
    void aMigrationTakesItsTableOutOfThePublicationAndWritesGoOn(String migration) {
        sync.export();
        assertThat(source.rows(PUBLISHED)).containsExactlyInAnyOrder("t", "other");

        source.run(migration);
        source.run("UPDATE t SET v = 5 WHERE v = 1");
        sync.export();
        source.run("DELETE FROM t WHERE v = 2");

        assertThat(source.rows(PUBLISHED)).containsExactly("other");
        sync.ferryAndCompare();
    }

    @Test
    void aGeneratedColumnThatIsAddedToAPartitionedTableReachesItsPartitions() {
        source.run("""
                CREATE TABLE parts (id int PRIMARY KEY, v int) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF parts DEFAULT;
                ALTER TABLE low REPLICA IDENTITY FULL; INSERT INTO parts VALUES (1, 1)""");
        sync.ferry();
        source.run("ALTER TABLE parts ADD g int GENERATED ALWAYS AS (v * 2); UPDATE parts SET v = 2");
        sync.ferryAndCompare();
        sync.command("check").says("parts key id; scan, since its replica identity has a generated column");
    }

    @Test
    void theNextExportReplacesAnOlderEventTriggerAndUnpublishesWhatItMissed() {
        sync.ferry();
        source.run("""
                DROP FUNCTION %1$s.unpublish() CASCADE;
                CREATE FUNCTION %1$s.unpublish() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END';
                CREATE EVENT TRIGGER %1$s ON ddl_command_end WHEN TAG IN ('ALTER TABLE', 'DROP INDEX') EXECUTE FUNCTION %1$s.unpublish();
                ALTER TABLE t REPLICA IDENTITY FULL, ADD g int GENERATED ALWAYS AS (v)""".formatted(source.value(SLOTS)));

        sync.ferry();

        source.run(
                "UPDATE t SET v = 3; ALTER TABLE other REPLICA IDENTITY FULL, ADD g int GENERATED ALWAYS AS (id); DELETE FROM other");
        sync.ferryAndCompare();
    }

    @Test
    void withoutTheEventTriggersNothingIsPublishedUntilASuperuserCreatesThem() {
        String database = ((PostgresServer.Database) source).name();
        source.run("""
                CREATE ROLE owner_%1$s LOGIN REPLICATION; GRANT CREATE ON DATABASE %1$s TO owner_%1$s;
                ALTER TABLE t OWNER TO owner_%1$s; ALTER TABLE other OWNER TO owner_%1$s""".formatted(database));
        sync.set("databases.source.user", "owner_" + database).export().says("publishes no table");
        source.run("ALTER TABLE other DROP CONSTRAINT other_pkey; DELETE FROM other; UPDATE t SET v = 3");
        sync.ferryAndCompare();
        assertThat(source.rows(PUBLISHED)).isEmpty();

        String output = sync.command("check").succeeded().output();
        source.run(output.substring(output.indexOf("DROP FUNCTION"), output.lastIndexOf("ENABLE ALWAYS"))
                        .replace("\n", "\r\n")
                + "ENABLE ALWAYS");

        sync.ferry();
        sync.command("check").says("t key id; log");
    }

    @Test
    void aFirstExportThatLosesItsConnectionLeavesNothing() {
        sync.editRoute(
                "export-filter.yaml",
                "- log: {message: \"${body}\", loggingLevel: DEBUG, logName: recordferry.route}",
                """
                - split: {constant: "SELECT pg_terminate_backend(active_pid, 60000) FROM pg_replication_slots WHERE database = current_database()", delimiter: "false", steps: [to: "jdbc:source"]}""");

        sync.command("export").failed(1);

        assertThat(source.rows(LEFT)).isEmpty();
    }

    @Test
    void aSlotThatNoRunNamesIsShownAndTakenOver() {
        String name = StringUtils.substringBetween(sync.command("check").output(), "the slot ", " ");
        source.run("CREATE PUBLICATION " + name);
        source.run("SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");

        sync.command("status").says("no run yet", "The source holds", "export --release");
        sync.command("check").says(name + ", which no run names");

        sync.ferryAndCompare();
        assertThat(source.rows(SLOTS)).containsExactly(name);
    }

    /** With a stand-in for each extension's catalog. A chunk's own rows are not what a user reads. */
    @Test
    void aHypertableIsReadThroughItsRootAndWhatExtensionsStoreIsScanned() {
        source.run("""
                CREATE SCHEMA _timescaledb_catalog; CREATE TABLE _timescaledb_catalog.hypertable (schema_name name, table_name name);
                INSERT INTO _timescaledb_catalog.hypertable VALUES ('public', 'metrics');
                CREATE TABLE metrics (at int PRIMARY KEY); CREATE SCHEMA _timescaledb_internal;
                CREATE TABLE _timescaledb_internal._hyper_1_1_chunk () INHERITS (metrics); CREATE TABLE elsewhere () INHERITS (metrics);
                CREATE TABLE _timescaledb_internal.compress_hyper_2_2_chunk (packed bytea);
                INSERT INTO _timescaledb_internal._hyper_1_1_chunk VALUES (1), (2); INSERT INTO elsewhere VALUES (3);
                CREATE ACCESS METHOD columnar TYPE TABLE HANDLER heap_tableam_handler; CREATE TABLE columns (id int PRIMARY KEY) USING columnar;
                SET allow_system_table_mods = on; CREATE TABLE pg_catalog.pg_dist_partition (logicalrelid regclass);
                INSERT INTO pg_dist_partition VALUES ('other')""");
        sync.ferry();
        source.run("DELETE FROM metrics WHERE at = 1; INSERT INTO elsewhere VALUES (4)");
        sync.ferry();

        assertThat(target.rows("SELECT at FROM ONLY metrics ORDER BY 1")).containsExactly("2", "3", "4");
        assertThat(target.content()).containsOnlyKeys("t", "other", "metrics", "columns");
        assertThat(source.rows(PUBLISHED)).containsExactly("t");
        sync.command("check").says("metrics key at; scan, since an extension");
    }
}
