package dev.recordferry.database.postgres.apply;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.watchdog.Watchdog;
import dev.recordferry.testing.BulkRows;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A large load into tables that the target's own migrations built. */
@BulkRows(100)
class BulkLoadTest extends SyncTest {
    private static final String SHOP = """
            CREATE TABLE customers (id int PRIMARY KEY, email text NOT NULL UNIQUE);
            CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers ON DELETE CASCADE)""";
    private static final String ROWS = """
            INSERT INTO customers SELECT n, 'c' || n FROM generate_series(1, 200) n;
            INSERT INTO orders SELECT id, id FROM customers""";
    private static final String DEFINITIONS = """
            SELECT concat_ws(' ', pg_get_indexdef(indexrelid), indisvalid, indisclustered, indisreplident, reltablespace,
                             obj_description(indexrelid, 'pg_class'), pg_partition_root(indexrelid),
                             ARRAY(SELECT attstattarget FROM pg_attribute WHERE attrelid = indexrelid ORDER BY attnum))
            FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE relnamespace = 'public'::regnamespace AND relname !~ '^recordferry'
            UNION ALL
            SELECT concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid), conparentid <> 0, obj_description(oid, 'pg_constraint'))
            FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND conname !~ '^recordferry'
            UNION ALL
            SELECT concat_ws(' ', tgname, tgenabled) FROM pg_trigger WHERE NOT tgisinternal
            UNION ALL
            SELECT concat_ws(' ', relname, relreplident, relforcerowsecurity) FROM pg_class
            WHERE relnamespace = 'public'::regnamespace AND relname !~ '^recordferry'
            ORDER BY 1""";

    @AfterEach
    void restoreTheWatchdog() {
        System.clearProperty(Watchdog.TICK_MILLIS);
    }

    private static void assertBulkLoaded(Result result) {
        assertThat(result.output()).contains("Bulk load: ").doesNotContain("rolled back");
    }

    private List<String> indexesOlderThan(String oid) {
        return target.rows("SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace"
                + " AND relkind IN ('i', 'I') AND oid <= " + oid + " ORDER BY 1");
    }

    @Test
    void everyDefinitionEndsAsItWas() {
        sync.both("""
                CREATE TABLE "A b" (id int, v varchar(9) NOT NULL, w int, r int4range,
                  CONSTRAINT "it's" PRIMARY KEY (id) INCLUDE (w) WITH (fillfactor = 60),
                  UNIQUE (w) WITH (fillfactor = 50, deduplicate_items = off) DEFERRABLE INITIALLY DEFERRED,
                  EXCLUDE USING gist (r WITH &&) WITH (fillfactor = 40) WHERE (w > 0));
                CREATE UNIQUE INDEX by_v ON "A b" (v);
                CREATE INDEX low ON "A b" (lower(v) DESC) WHERE v IN ('a?', 'b;') OR w BETWEEN 1 AND 5 AND id > 0;
                CREATE TABLE parts (id int NOT NULL, a int) PARTITION BY RANGE (id);
                CREATE TABLE high PARTITION OF parts FOR VALUES FROM (100) TO (1000) PARTITION BY HASH (id);
                CREATE TABLE leaf PARTITION OF high FOR VALUES WITH (MODULUS 1, REMAINDER 0);
                ALTER TABLE leaf ADD CONSTRAINT own_key PRIMARY KEY (id), ADD CONSTRAINT own_name FOREIGN KEY (a) REFERENCES "A b";
                ALTER TABLE parts ADD PRIMARY KEY (id), ADD FOREIGN KEY (a) REFERENCES "A b";
                CREATE INDEX ON parts (a);
                CREATE TABLE viewed (id int PRIMARY KEY, part int REFERENCES parts DEFERRABLE, v text);
                CREATE TABLE lower_part PARTITION OF parts FOR VALUES FROM (0) TO (100);
                CREATE TABLE published (id int PRIMARY KEY, v int UNIQUE, viewed int);
                ALTER TABLE published ADD FOREIGN KEY (viewed) REFERENCES viewed NOT VALID;
                CREATE TABLE keyless (v text); CREATE INDEX ON keyless USING hash (v)""");
        target.run("""
                COMMENT ON INDEX low IS 'ours'; COMMENT ON CONSTRAINT "it's" ON "A b" IS 'it''s \\ ours';
                COMMENT ON CONSTRAINT own_name ON leaf IS 'too'; COMMENT ON CONSTRAINT viewed_part_fkey ON viewed IS 'also';
                ALTER INDEX low ALTER 1 SET STATISTICS 500; ALTER INDEX leaf_a_idx SET (fillfactor = 30);
                ALTER TABLE "A b" CLUSTER ON "it's", REPLICA IDENTITY USING INDEX by_v;
                CREATE VIEW grouped AS SELECT id, v FROM viewed GROUP BY id;
                CREATE PUBLICATION ours FOR TABLE published;
                CREATE TABLE own (a varchar(9) REFERENCES "A b" (v) ON UPDATE SET NULL); INSERT INTO own VALUES (NULL);
                CREATE TRIGGER refuse BEFORE INSERT ON parts FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
                ALTER TABLE keyless ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY""");
        source.run("""
                INSERT INTO "A b" SELECT n, 'v' || n, n, int4range(n, n + 1) FROM generate_series(1, 200) n;
                INSERT INTO parts SELECT id, id FROM "A b"; INSERT INTO viewed SELECT id, id, v FROM "A b";
                INSERT INTO published SELECT id, id, id FROM "A b"; INSERT INTO keyless SELECT v FROM "A b\"""");
        List<String> before = target.rows(DEFINITIONS);
        String newest = target.value("SELECT max(oid) FROM pg_class");

        Result result = sync.ferry();

        assertBulkLoaded(result.says("readers of A b, keyless, own, parts, published, viewed wait"));
        assertThat(target.rows(DEFINITIONS)).isEqualTo(before);
        assertThat(indexesOlderThan(newest)).containsExactly("published_pkey", "viewed_pkey");
        target.run("ALTER TABLE keyless DISABLE ROW LEVEL SECURITY; DROP VIEW grouped; DROP TABLE own");
        sync.assertSame();
    }

    @Test
    void newTablesGetEveryIndexAndKeepNoNameOfTheirShadows() {
        source.run(SHOP + ";" + ROWS + """
                ;CREATE TABLE "A b" ("x, y" int, "z (1)" int, w int, CONSTRAINT "it's" PRIMARY KEY ("x, y", w), UNIQUE ("z (1)"),
                  UNIQUE (w) DEFERRABLE, UNIQUE NULLS NOT DISTINCT (w, "x, y"), UNIQUE ("x, y") INCLUDE (w));
                CREATE INDEX ON "A b" USING hash (w); CREATE UNIQUE INDEX ON "A b" ((w + 1)) WHERE w > 0;
                INSERT INTO "A b" SELECT id, id, id FROM customers""");

        sync.ferryAndCompare();

        assertThat(target.rows(DEFINITIONS)).isEqualTo(source.rows(DEFINITIONS));
    }

    @Test
    void anImportThatEndsHalfwayLeavesAllDefinitionsInPlace() {
        sync.both(SHOP);
        source.run(ROWS);
        sync.editRoute("import.yaml", "- bean: {ref: \"{{name}}\", method: write}", "- stop: {}");
        List<String> before = target.rows(DEFINITIONS);
        sync.export();

        sync.refuses("import", "Bulk load: ", "No row was changed");

        assertThat(target.rows(DEFINITIONS)).isEqualTo(before);
        assertThat(target.value("SELECT count(*) FROM customers")).isEqualTo("0");
    }

    @Test
    void seededRowsAreUpdatedKeptOrLeftAlone() {
        sync.both(SHOP);
        source.run(ROWS);
        target.run("INSERT INTO customers VALUES (1, 'c2'), (3, 'c3'), (4, 'admin'), (900, 'own')");
        target.run("INSERT INTO orders VALUES (1, 900), (900, 1)");
        sync.importer("tables.customers.keep", "email = 'admin'").importer("tables.customers.onKeptKey", "share");

        assertBulkLoaded(sync.ferry("--adopt").says("197 inserted, 1 updated", "199 inserted, 1 updated"));

        assertThat(target.rows("SELECT email FROM customers WHERE id IN (1, 2, 4, 900) ORDER BY id"))
                .containsExactly("c1", "c2", "admin", "own");
        assertThat(target.rows("SELECT customer FROM orders WHERE id IN (1, 900)"))
                .containsExactly("1", "1");
    }

    @Test
    void seededRowsAreUpdatedOrLeftAloneBesideThoseCopiedStraightIn() {
        sync.both(SHOP);
        source.run(ROWS);
        target.run(
                "INSERT INTO customers VALUES (1, 'c2'), (3, 'c3'), (900, 'own'); INSERT INTO orders VALUES (1, 900)");

        assertBulkLoaded(sync.ferry("--adopt").says("198 inserted, 1 updated", "199 inserted, 1 updated"));

        target.run("DELETE FROM customers WHERE id = 900 AND email = 'own'");
        sync.assertSame();
    }

    @Test
    void aKeptRowMovesOutOfTheWayWithItsChildren() {
        sync.both(SHOP.replace("id int", "id serial"));
        source.run(ROWS);
        target.run("INSERT INTO customers VALUES (1, 'admin'); INSERT INTO orders VALUES (900, 1)");
        sync.importer("tables.customers.keep", "email = 'admin'").importer("tables.customers.onKeptKey", "move");

        assertBulkLoaded(sync.ferry("--adopt"));

        assertThat(
                        target.rows(
                                "SELECT email FROM customers c JOIN orders o ON c.id = customer WHERE email IN ('c1', 'admin') ORDER BY o.id"))
                .containsExactly("c1", "admin");
    }

    @Test
    void besideKeptRowsAConflictIsResolvedWithoutStartingOver() {
        sync.both(SHOP);
        source.run(ROWS);
        target.run("INSERT INTO customers VALUES (900, 'c7'), (901, 'admin')");
        sync.importer("tables.customers.keep", "email = 'admin'").importer("onConflict", "sourceWins");

        assertThat(sync.ferry("--adopt").says("rolled back", "200 inserted").output())
                .doesNotContain("Starting over");

        assertThat(target.rows("SELECT email FROM customers WHERE id > 200")).containsExactly("admin");
    }

    @Test
    void aResyncRemovesTheSeededRowsThatTheSourceLacks() {
        sync.both(SHOP);
        source.run(ROWS);
        target.run("INSERT INTO customers VALUES (1, 'old'), (900, 'c7'); INSERT INTO orders VALUES (900, 900)");

        assertBulkLoaded(sync.ferryAndCompare("--adopt", "--resync"));
    }

    @Test
    void rowsThatDoNotFitAreAllReportedAndChangeNothing() {
        sync.both(SHOP);
        source.run(ROWS);
        target.run(
                "ALTER TABLE orders ADD CONSTRAINT small CHECK (id < 199); INSERT INTO customers VALUES (900, 'c7')");
        List<String> before = target.rows(DEFINITIONS);
        sync.export();

        sync.command("import", "--adopt")
                .failed(1, "Starting over", "small", "199", "200", "customers_email_key", "No row was changed");

        assertThat(target.rows(DEFINITIONS)).isEqualTo(before);
        assertThat(target.value("SELECT count(*) FROM customers")).isEqualTo("1");
        target.run("ALTER TABLE orders DROP CONSTRAINT small");
        sync.importer("onConflict", "sourceWins").importRuns("--adopt");
        sync.assertSame();
    }

    @Test
    void aReaderThatStaysIsNotWaitedFor() {
        sync.both(SHOP);
        source.run(ROWS);
        try (Sql reader = target.open()) {
            reader.run("BEGIN; SELECT FROM orders");
            sync.export();
            assertThat(sync.importRuns("--dry-run").output()).doesNotContainIgnoringCase("bulk load");
            sync.importRuns().says("No bulk load for customers, orders: another session is using them");
        }
        sync.assertSame();
    }

    @Test
    void aForeignKeyOfAnotherOwnersTableStays() {
        sync.both(SHOP);
        source.run(ROWS);
        ((PostgresServer.Database) target).asSuperuser().run("CREATE TABLE theirs (customer int REFERENCES customers)");
        String newest = target.value("SELECT max(oid) FROM pg_class");

        assertBulkLoaded(sync.ferry());

        assertThat(indexesOlderThan(newest)).containsExactly("customers_pkey");
        assertThat(target.value("SELECT count(*) FROM orders JOIN customers c ON c.id = customer"))
                .isEqualTo("200");
    }

    @Test
    void aRouteStepMayReadTheTargetOnItsOwnConnection() {
        System.setProperty(Watchdog.TICK_MILLIS, "300");
        sync.both(SHOP);
        source.run(ROWS);
        String step = "- bean: {ref: \"{{name}}\", method: write}";
        String indent = "\n" + " ".repeat(10);
        sync.editRoute(
                "import.yaml",
                step,
                "- setBody: {constant: {expression: SELECT count(*) FROM orders}}" + indent
                        + "- to: {uri: \"jdbc:target\"}" + indent + step);

        sync.ferryAndCompare().says("stood still", "Starting over");
    }

    @Test
    void parentsAreDeletedWithoutReadingAnUnindexedChildForEach() {
        sync.both("""
                CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY, a int REFERENCES a ON DELETE CASCADE);
                CREATE INDEX ON b (a); INSERT INTO a SELECT generate_series(1, 1000)""");
        source.run("INSERT INTO b SELECT id, id FROM a");
        sync.ferry("--adopt");
        target.run("""
                CREATE TABLE own (b int REFERENCES b ON DELETE CASCADE) WITH (fillfactor = 10);
                INSERT INTO own SELECT id FROM b, generate_series(1, 3)""");
        List<String> before = target.rows(DEFINITIONS);
        source.run("DELETE FROM a WHERE id > 10");

        sync.ferry().says("A foreign key of own has no index");

        assertThat(target.value("SELECT count(*) FROM own")).isEqualTo("30");
        assertThat(target.rows(DEFINITIONS)).isEqualTo(before);
        assertThat(target.value("SELECT count(*) FROM pg_indexes WHERE tablename = 'own'"))
                .isEqualTo("0");
    }

    @Test
    void existingAndNewTablesLoadWhereTheLocaleHasDigitsOfItsOwn() {
        sync.both(SHOP);
        source.run(ROWS + "; CREATE TABLE copied (LIKE customers INCLUDING ALL); INSERT INTO copied TABLE customers");
        sync.importer("createTables", true);
        Locale usual = Locale.getDefault(Locale.Category.FORMAT);
        Locale.setDefault(Locale.Category.FORMAT, Locale.forLanguageTag("ar-EG"));
        try {
            assertBulkLoaded(sync.ferryAndCompare());
        } finally {
            Locale.setDefault(Locale.Category.FORMAT, usual);
        }
    }

    @Test
    void aNewTableGetsEveryKindOfKeyAsTheSourceDefinesIt() {
        source.run("""
                CREATE TYPE mood AS ENUM ('sad', 'é\\'); CREATE DOMAIN sure AS mood NOT NULL;
                CREATE TABLE t (id int CONSTRAINT "it's ?" PRIMARY KEY, "a (b)" int UNIQUE, "C, d" text, m sure,
                  UNIQUE ("C, d", id), UNIQUE (id) INCLUDE (m), UNIQUE NULLS NOT DISTINCT ("C, d"), UNIQUE (m, id) DEFERRABLE);
                CREATE INDEX ON t (lower("C, d")); CREATE INDEX ON t USING hash (m);
                CREATE TABLE periods (id int4range, valid int4range, PRIMARY KEY (id, valid WITHOUT OVERLAPS));
                INSERT INTO t SELECT n, n, n, (enum_range(NULL::mood))[n % 2 + 1] FROM generate_series(1, 200) n;
                INSERT INTO periods SELECT '[1,2)', int4range(id, id + 1) FROM t""");

        sync.ferryAndCompare();

        assertThat(target.rows(DEFINITIONS)).isEqualTo(source.rows(DEFINITIONS));
    }
}
