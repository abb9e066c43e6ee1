package dev.recordferry.database.postgres.ddl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables that the importer creates have the source's definitions, and keep having them. */
class PostgresDefinitionsTest extends SyncTest {
    private static final String DEFINITIONS = """
            WITH own AS (SELECT oid AS id FROM pg_class WHERE oid >= 16384 AND relname NOT LIKE 'recordferry%' AND relkind IN ('r', 'p'))
            SELECT concat_ws(' ', attrelid::regclass, attname, format_type(atttypid, atttypmod), attnotnull, attidentity, attgenerated, attcollation::regcollation, pg_get_expr(adbin, adrelid))
            FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid IN (SELECT id FROM own) AND attnum > 0 AND NOT attisdropped
            UNION ALL SELECT concat_ws(' ', conrelid::regclass, pg_get_constraintdef(oid)) FROM pg_constraint WHERE conrelid IN (SELECT id FROM own) OR contypid >= 16384
            UNION ALL SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid IN (SELECT id FROM own)
            UNION ALL SELECT concat_ws(' ', inhrelid::regclass, inhparent::regclass, pg_get_expr(relpartbound, oid)) FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE relkind IN ('r', 'p')
            UNION ALL SELECT string_agg(enumlabel, ',' ORDER BY enumsortorder) FROM pg_enum GROUP BY enumtypid
            UNION ALL SELECT concat_ws(' ', sequencename, data_type, increment_by, max_value) FROM pg_sequences""";

    private Result follow(String change) {
        source.run(change);
        Result imported = sync.ferryAndCompare();
        assertThat(imported.output()).doesNotContain("Could not");
        assertThat(target.rows(DEFINITIONS)).containsExactlyInAnyOrderElementsOf(source.rows(DEFINITIONS));
        return imported;
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 60_000})
    void aNewTableHasItsKeysIndexesAndDefaults(int rows) {
        follow("""
                CREATE EXTENSION pg_trgm; CREATE EXTENSION btree_gist; CREATE SEQUENCE own_counter INCREMENT 50; CREATE TYPE state AS ENUM ('open');
                CREATE TABLE room (id serial PRIMARY KEY, name text COLLATE "POSIX" NOT NULL DEFAULT 'x', up int REFERENCES room DEFERRABLE, s state, CHECK (id > 0));
                CREATE TABLE booking (id bigint GENERATED ALWAYS AS IDENTITY (INCREMENT 2) PRIMARY KEY, room int REFERENCES room ON DELETE SET NULL, during int4range,
                  size int GENERATED ALWAYS AS (upper(during)) STORED, EXCLUDE USING gist (room WITH =, during WITH &&) WHERE (id < 9));
                CREATE UNIQUE INDEX ON room (lower(name)) INCLUDE (up) WHERE up IS NULL; CREATE INDEX ON room USING gin (name gin_trgm_ops) WHERE id < 9;
                INSERT INTO room (name) SELECT n FROM generate_series(1, %d) n; INSERT INTO booking (room, during) SELECT id, '[1,2)' FROM room;
                SELECT setval('own_counter', 5000)""".formatted(rows));

        assertThat(Long.valueOf(target.value("SELECT nextval('own_counter')"))).isEqualTo(1_000_005_000);
        assertThat(Long.valueOf(target.value("INSERT INTO booking DEFAULT VALUES RETURNING id")))
                .isGreaterThan(1_000_000_000);
        assertThat(target.value("SELECT pg_get_serial_sequence('room', 'id')")).isEqualTo("public.room_id_seq");
    }

    @Test
    void aFirstImportThatFailsLeavesNoTable() {
        source.run(
                "CREATE TABLE up (id int PRIMARY KEY); CREATE TABLE big (id int PRIMARY KEY, up int REFERENCES up); INSERT INTO up VALUES (1); INSERT INTO big SELECT n, 1 FROM generate_series(1, 60000) n");
        sync.exporter("tables.up.where", "false").export();

        sync.refuses("import", "big.up", "60,000 rows whose parent is missing");

        assertThat(target.rows(
                        "SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace"))
                .containsOnly("recordferry_ledger", "recordferry_failure", "recordferry_runs");
        sync.importer("tables.big.missingParent.up", "null").importRuns().says("60,000 with a missing parent");
    }

    @Test
    void columnsConstraintsAndTypesFollow() {
        follow("""
                CREATE TYPE state AS ENUM ('open'); CREATE TYPE pair AS (a int); CREATE DOMAIN positive AS int CHECK (VALUE > 0);
                CREATE TABLE box (id serial PRIMARY KEY, label varchar(3) UNIQUE, n text, s state, p pair, q positive, twice int GENERATED ALWAYS AS (id * 2) STORED, CONSTRAINT small CHECK (id < 5));
                CREATE TABLE lid (id int PRIMARY KEY, box int REFERENCES box); INSERT INTO box (label, n, s, p, q) VALUES ('a', 'n1', 'open', ROW(1), 1); INSERT INTO lid VALUES (1, 1)""");
        follow(
                "ALTER TYPE state ADD VALUE 'new' BEFORE 'open'; ALTER TYPE state ADD VALUE 'shut'; ALTER TYPE pair ADD ATTRIBUTE b text");
        follow(
                "UPDATE box SET s = 'shut'; ALTER TABLE box DROP CONSTRAINT small, ALTER label TYPE varchar(30), ALTER label SET DEFAULT 'none', ALTER s SET NOT NULL; INSERT INTO box VALUES (7, 'longer', 'n2', 'new')");
        follow("ALTER TABLE box ALTER n TYPE int USING substr(n, 2)::int; CREATE INDEX ON box (n)")
                .says("box.n is now integer");
        follow(
                "ALTER TABLE box DROP twice; ALTER TABLE box ALTER id TYPE bigint; ALTER SEQUENCE box_id_seq AS bigint; ALTER TABLE box ADD thrice int GENERATED ALWAYS AS (n * 3) STORED");
        follow(
                "ALTER TABLE box RENAME id TO box_id; ALTER TABLE box ALTER s DROP NOT NULL; ALTER TABLE lid ALTER id ADD GENERATED BY DEFAULT AS IDENTITY");
        follow("""
                ALTER TABLE lid DROP CONSTRAINT lid_box_fkey; ALTER TABLE box DROP CONSTRAINT box_pkey, ALTER label SET NOT NULL, ADD PRIMARY KEY (label);
                ALTER TABLE lid ALTER box TYPE varchar(30) USING 'a', ADD FOREIGN KEY (box) REFERENCES box""");
        follow("ALTER TABLE lid ALTER id DROP IDENTITY; ALTER TABLE lid ALTER id TYPE uuid USING md5(id::text)::uuid");

        source.run(
                "ALTER DOMAIN positive DROP CONSTRAINT positive_check; UPDATE box SET q = -1; ALTER TYPE state RENAME VALUE 'shut' TO 'closed'");
        sync.ferryAndCompare();
    }

    @Test
    void theTargetsOwnRowsAndColumnsSurviveARename() {
        follow("CREATE TABLE box (id int PRIMARY KEY, label text); INSERT INTO box VALUES (1, 'a')");
        target.run("ALTER TABLE box ADD mine int DEFAULT 5, ADD ahead text; INSERT INTO box VALUES (9, 'own')");
        source.run("ALTER TABLE box RENAME label TO title; ALTER TABLE box ADD ahead text DEFAULT 'new'");

        sync.ferry();

        assertThat(target.rows("SELECT id, title, mine, ahead FROM box"))
                .containsExactlyInAnyOrder("1|a|5|new", "9|own|5|null");
    }

    @Test
    void partitionsFollowWithoutSendingTheTableAgain() {
        follow("""
                CREATE TABLE reading (id int, zone int, PRIMARY KEY (id, zone)) PARTITION BY LIST (zone); CREATE INDEX ON reading (zone);
                CREATE TABLE r1 PARTITION OF reading FOR VALUES IN (1) PARTITION BY HASH (id); CREATE TABLE r1a PARTITION OF r1 FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                CREATE TABLE rest PARTITION OF reading DEFAULT; CREATE INDEX ON rest (id) WHERE id > 0;
                CREATE TABLE alarm (id int PRIMARY KEY, reading int, zone int, FOREIGN KEY (reading, zone) REFERENCES reading);
                INSERT INTO reading VALUES (1, 1), (2, 2), (3, 3); INSERT INTO alarm VALUES (1, 3, 3)""");
        follow(
                "DELETE FROM reading WHERE zone = 2; CREATE TABLE r2 PARTITION OF reading FOR VALUES IN (2); INSERT INTO reading VALUES (2, 2), (4, 2)");
        assertThat(sync.sent()).hasSize(1);
        follow("ALTER TABLE reading DETACH PARTITION r1; DROP TABLE r1");
        assertThat(sync.sent()).hasSize(1);
        follow("ALTER TABLE reading DETACH PARTITION r2");
        source.run("ALTER TABLE reading ATTACH PARTITION r2 FOR VALUES IN (2)");
        sync.ferryAndCompare().says("became a partition");
        sync.command("export", "--set", "exporters.primary.excludedTypes=r2")
                .failed(2, "partition", "tables.reading.where");
    }

    @Test
    void heirsAreTablesOfTheirOwnThatTakeTheirParentsRules() {
        follow("""
                CREATE TABLE vehicle (id serial PRIMARY KEY, wheels int CHECK (wheels > 0), axles int GENERATED ALWAYS AS (wheels / 2) STORED);
                CREATE TABLE bus (seats int, PRIMARY KEY (id)) INHERITS (vehicle); INSERT INTO vehicle VALUES (1, 4); INSERT INTO bus (id, wheels) VALUES (1, 6), (2, 8)""");
        follow(
                "ALTER TABLE vehicle ADD colour text DEFAULT 'red'; ALTER TABLE vehicle DROP axles; ALTER TABLE vehicle ALTER wheels TYPE bigint; DELETE FROM ONLY vehicle");

        sync.exporter("tables.vehicle.where", "wheels < 8").ferry();

        assertThat(target.rows("SELECT id FROM bus")).containsExactly("1");
    }

    @Test
    void itSaysWhatItCannotCreateAndGoesOn() {
        source.run("""
                CREATE FUNCTION twice(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1 * 2'; CREATE TABLE secret (id int PRIMARY KEY);
                CREATE TABLE t (id int PRIMARY KEY, a int DEFAULT twice(1) CHECK (twice(a) > 0), b int GENERATED ALWAYS AS (twice(id)) STORED, s int REFERENCES secret);
                INSERT INTO t (id) VALUES (1)""");
        sync.exporter("excludedTypes", "secret")
                .exporter("excludedObjects", "*")
                .ferry()
                .says("the default of t.a", "generated columns of t", "t_a_check", "the target has no table secret");
        sync.assertSame("t");

        sync.exporter("excludedTypes", null).ferry();

        assertThat(target.rows("SELECT conname FROM pg_constraint WHERE contype = 'f'"))
                .containsExactly("t_s_fkey");
    }

    @Test
    void aRenamedTableArrivesBesideItsOldSelf() {
        follow(
                "CREATE TABLE old (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY); CREATE TABLE child (id int PRIMARY KEY, up int REFERENCES old); INSERT INTO old DEFAULT VALUES");
        source.run("ALTER TABLE old RENAME TO new; INSERT INTO new DEFAULT VALUES; INSERT INTO child VALUES (1, 2)");

        assertThat(sync.ferryAndCompare().says("old no longer exported").output())
                .doesNotContain("Could not");

        assertThatThrownBy(() -> target.run("INSERT INTO new OVERRIDING SYSTEM VALUE VALUES (1)"))
                .hasMessageContaining("duplicate key");
    }

    @Test
    void hundredsOfTablesInSeveralSchemasGoInOneTransaction() {
        String each =
                "DO $$ BEGIN FOR i IN 1..400 LOOP EXECUTE format('%s', i %% 4, i, (i - 1) %% 4, i - 1); END LOOP; END $$";
        follow(
                "CREATE SCHEMA s0; CREATE SCHEMA s1; CREATE SCHEMA s2; CREATE SCHEMA s3; CREATE TABLE s0.t0 (id int PRIMARY KEY); INSERT INTO s0.t0 VALUES (1);"
                        + each.formatted(
                                "CREATE TABLE s%s.t%s (id serial PRIMARY KEY, note text, up int REFERENCES s%s.t%s); INSERT INTO s%1$s.t%2$s (up) VALUES (1), (1)"));
        follow(each.formatted("UPDATE s%s.t%s SET note = 1; DELETE FROM s%1$s.t%2$s WHERE id = 2"));
        assertThat(sync.files())
                .filteredOn(file -> file.toString().endsWith(".state.zst"))
                .hasSize(2);
    }

    @Test
    void aRenamedKeyLeavesTheTargetsOwnRowsAndReferences() {
        follow("CREATE TABLE box (id int PRIMARY KEY); INSERT INTO box VALUES (1), (2)");
        target.run("INSERT INTO box VALUES (9); CREATE TABLE mine (box int REFERENCES box)");
        source.run("DELETE FROM box WHERE id = 1");
        sync.export();
        source.run("ALTER TABLE box RENAME id TO box_id");

        sync.ferry();

        assertThat(target.rows("SELECT box_id FROM box")).containsExactlyInAnyOrder("2", "9");
        assertThat(target.rows("SELECT conname FROM pg_constraint WHERE contype = 'f'"))
                .containsExactly("mine_box_fkey");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1"})
    void ordinaryMigrationsPassRowsOfTheTargetsOwnAndOldRowsThatBreakACheck(String batchSize) {
        sync.importer("batchSize", batchSize);
        follow(
                "CREATE TABLE box (id int PRIMARY KEY, label varchar(3)); INSERT INTO box VALUES (1, 'a'), (2, ''); ALTER TABLE box ADD CHECK (label <> '') NOT VALID");
        target.run(
                "INSERT INTO box VALUES (9, 'own'); CREATE TABLE mine (box int REFERENCES box ON DELETE CASCADE); INSERT INTO mine VALUES (1), (9)");
        source.run(
                "ALTER TABLE box ALTER id TYPE bigint, ALTER label TYPE text, ADD size int NOT NULL DEFAULT 1; ALTER TABLE box ALTER size DROP DEFAULT; DELETE FROM box WHERE id = 1");

        sync.ferry().says("mine 1 cascaded", "box.size allows NULL");

        assertThat(target.rows("SELECT id, size FROM box")).containsExactlyInAnyOrder("2|1", "9|null");
        assertThat(
                        target.rows(
                                "SELECT conname FROM pg_constraint WHERE contype <> 'n' AND conrelid IN ('box'::regclass, 'mine'::regclass)"))
                .containsExactlyInAnyOrder("box_pkey", "box_label_check", "mine_box_fkey");
    }

    @Test
    void aResyncRemovesRowsOfPartitionsThatAreReplaced() {
        sync.importer("batchSize", 1);
        follow(
                "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1); CREATE TABLE rest PARTITION OF t DEFAULT; INSERT INTO t VALUES (1), (5), (6)");
        follow("CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2)");
        source.run("DROP TABLE t1; DELETE FROM t WHERE id = 5; CREATE TABLE t3 PARTITION OF t FOR VALUES IN (3)");
        sync.export("--full");

        sync.importRuns("--resync");

        sync.assertSame();
    }

    @Test
    void aNewTableGetsItsRowsInTheOrderOfTheSource() {
        source.run("CREATE TABLE t AS SELECT n FROM generate_series(1, 2000) n");

        sync.exporter("batchSize", 20).ferry();

        assertThat(target.value("SELECT array_agg(n ORDER BY ctid) = array_agg(n ORDER BY n) FROM t"))
                .isEqualTo("t");
    }

    @Test
    void aLargeNewTableHasRoomInItsPagesAndNoSettingOfItsOwn() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT generate_series(1, 50000), 0");
        sync.ferry();
        String page = "SELECT (ctid::text::point)[0] FROM t WHERE id = 1000";
        String before = target.value(page);
        source.run("UPDATE t SET v = 1 WHERE id = 1000");
        sync.ferryAndCompare();

        assertThat(target.value(page)).isEqualTo(before);
        assertThat(target.rows("SELECT relname FROM pg_class WHERE relname = 't' AND reloptions IS NULL"))
                .containsExactly("t");
    }
}
