package dev.recordferry.database.postgres.apply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.BulkRows;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.ReplicationRoleGrant;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Seed;
import dev.recordferry.testing.SyncTest;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ten staged rows of a table are enough for a bulk check here, and no test has enough for a bulk load. */
@BulkRows(100)
class BulkKeyCheckTest extends SyncTest {
    private static final String SHOP = """
            CREATE TABLE customers (id int PRIMARY KEY);
            CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers, code int)""";
    private static final String NEW_ORDERS =
            "INSERT INTO orders SELECT n, 1 + n % 5, n FROM generate_series(101, 110) n";
    private static final String FEWER_CUSTOMERS = "DELETE FROM customers WHERE id > 10";

    private ReplicationRoleGrant grant;

    @BeforeEach
    void grant() {
        grant = new ReplicationRoleGrant(target);
    }

    @AfterEach
    void revoke() {
        grant.close();
    }

    private void copy(String schema) {
        sync.both(schema);
        source.run("INSERT INTO customers SELECT generate_series(1, 20); INSERT INTO orders VALUES (1, 1, 1)");
        sync.ferry();
    }

    /** From now on, a sequence with the name of each replication role counts the orders that are written in it. */
    private void countRoles() {
        target.run("""
                CREATE SEQUENCE origin; CREATE SEQUENCE replica;
                ALTER TABLE orders ADD CHECK (nextval('public.' || current_setting('session_replication_role')) > 0) NOT VALID""");
    }

    private List<String> writtenByRole() {
        return target.rows("""
                SELECT sequencename, last_value FROM pg_sequences WHERE sequencename IN ('origin', 'replica') AND last_value > 0""");
    }

    @Test
    void onlyInsertsSkipTheTriggers() {
        copy(SHOP);
        countRoles();
        source.run(NEW_ORDERS + "; UPDATE orders SET customer = 2 WHERE id = 1; " + FEWER_CUSTOMERS);
        sync.write("after.sql", "UPDATE orders SET code = code WHERE id < 103");
        sync.importer("afterImport", "after.sql");

        sync.ferryAndCompare().says("10 inserted", "1 updated", "10 deleted");

        assertThat(writtenByRole()).containsExactlyInAnyOrder("replica|10", "origin|4");
    }

    @Test
    void withoutTheGrantNothingIsSkipped() {
        copy(SHOP);
        countRoles();
        grant.close();
        source.run(NEW_ORDERS);

        sync.ferryAndCompare();

        assertThat(writtenByRole()).containsExactly("origin|10");
    }

    @Test
    void aNewRowWithoutItsParentIsRefused() {
        copy(SHOP);
        target.run("DELETE FROM customers WHERE id = 3");
        source.run(NEW_ORDERS);
        sync.export();

        sync.refuses("import", "orders", "id=102", "id=107");
    }

    @Test
    void anUpdateAmongTheInsertsIsStillChecked() {
        copy(SHOP);
        target.run("DELETE FROM customers WHERE id = 20");
        source.run(NEW_ORDERS + "; UPDATE orders SET customer = 20 WHERE id = 1");
        sync.export();

        sync.refuses("import", "orders", "id=1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ON DELETE RESTRICT", "DEFERRABLE INITIALLY DEFERRED"})
    void aDeleteThatWouldOrphanTheTargetsOwnRowIsRefused(String rule) {
        copy(SHOP);
        target.run("CREATE TABLE notes (id int PRIMARY KEY, customer int8 REFERENCES customers " + rule
                + "); INSERT INTO notes VALUES (7, 15)");
        source.run(FEWER_CUSTOMERS);
        sync.export();

        sync.refuses("import", "notes");
    }

    @Test
    void actionsStillReachTheTargetsOwnRows() {
        copy(SHOP);
        target.run("""
                CREATE TABLE notes (id int PRIMARY KEY, about int REFERENCES customers ON DELETE CASCADE, by int REFERENCES customers ON DELETE SET NULL);
                INSERT INTO notes VALUES (1, 15, 1), (2, 1, 15)""");
        source.run(FEWER_CUSTOMERS);

        sync.ferryAndCompare();

        assertThat(target.rows("SELECT id FROM notes WHERE by IS NULL OR about = 15"))
                .containsExactly("2");
    }

    @Test
    void aDeferrableUniqueKeyIsStillChecked() {
        copy(SHOP);
        target.run("ALTER TABLE orders ADD UNIQUE (code) DEFERRABLE; INSERT INTO orders VALUES (999, 1, 105)");
        source.run(NEW_ORDERS);
        sync.export();

        sync.refuses("import", "orders", "code");
    }

    @Test
    void historyStillRecordsTheInserts() {
        copy(SHOP);
        sync.command("history", "enable", "target", "orders").succeeded();
        source.run(NEW_ORDERS);

        sync.ferryAndCompare();

        sync.command("history", "show", "target", "orders", "105").succeeded().says("insert");
    }

    @Test
    void whatADefaultWritesStillFiresTriggers() {
        copy(SHOP);
        target.run("""
                CREATE TABLE tickets (id serial, role text DEFAULT current_setting('session_replication_role'));
                CREATE FUNCTION ticket() RETURNS int LANGUAGE sql AS 'INSERT INTO public.tickets DEFAULT VALUES RETURNING id';
                ALTER TABLE orders ADD ticket int DEFAULT ticket()""");
        source.run(NEW_ORDERS);

        sync.ferryAndCompare();

        assertThat(target.rows("SELECT role, count(*) FROM tickets GROUP BY 1")).containsExactly("origin|11");
    }

    @Test
    void whatACheckWritesIsStillChecked() {
        copy(SHOP);
        target.run("""
                CREATE TABLE audit (customer int REFERENCES customers);
                CREATE FUNCTION audited(int) RETURNS bool LANGUAGE sql AS 'INSERT INTO public.audit VALUES (-1) RETURNING true';
                ALTER TABLE orders ADD CHECK (audited(id)) NOT VALID""");
        source.run(NEW_ORDERS);
        sync.export();

        sync.refuses("import");

        assertThat(target.rows("TABLE audit")).isEmpty();
    }

    /** The server checks the customers first, while the note is still there. */
    @Test
    void aChildThatALaterCascadeWouldRemoveStillStopsTheDelete() {
        sync.both("CREATE TABLE topics (id int PRIMARY KEY)");
        source.run("INSERT INTO topics VALUES (1), (2)");
        copy(SHOP);
        target.run("""
                CREATE TABLE notes (customer int REFERENCES customers, topic int REFERENCES topics ON DELETE CASCADE);
                INSERT INTO notes VALUES (15, 2)""");
        source.run(FEWER_CUSTOMERS + "; DELETE FROM topics WHERE id = 2");
        sync.export();

        sync.refuses("import", "notes");
    }

    /** A table without a key is cleared and filled again. */
    @Test
    void aParentThatIsInsertedAgainKeepsItsChildren() {
        copy(SHOP.replace("customers (id int PRIMARY KEY)", "customers (id int UNIQUE)")
                .replace("REFERENCES customers", "REFERENCES customers (id)"));
        countRoles();
        source.run("INSERT INTO customers VALUES (21); " + NEW_ORDERS);

        sync.ferryAndCompare();

        assertThat(writtenByRole()).containsExactly("replica|10");
    }

    @Test
    void partitionsAndKeysOfSeveralColumnsAreChecked() {
        sync.both("""
                CREATE TABLE "Cus tomers" (id int, "re gion" text, PRIMARY KEY (id, "re gion")) PARTITION BY RANGE (id);
                CREATE TABLE few PARTITION OF "Cus tomers" FOR VALUES FROM (0) TO (3);
                CREATE TABLE rest PARTITION OF "Cus tomers" DEFAULT;
                CREATE TABLE orders (id int PRIMARY KEY, "re gion" varchar(9), customer int8,
                                     FOREIGN KEY (customer, "re gion") REFERENCES "Cus tomers") PARTITION BY RANGE (id);
                CREATE TABLE early PARTITION OF orders FOR VALUES FROM (0) TO (105);
                CREATE TABLE late PARTITION OF orders DEFAULT""");
        source.run("INSERT INTO \"Cus tomers\" SELECT n, r FROM generate_series(1, 5) n, unnest('{a,b}'::text[]) r");
        sync.ferry();
        countRoles();
        source.run("""
                INSERT INTO orders SELECT n, 'a', 1 + n % 5 FROM generate_series(101, 110) n;
                INSERT INTO orders VALUES (1, NULL, 99)""");
        sync.ferryAndCompare();
        assertThat(writtenByRole()).containsExactly("replica|11");

        target.run("DELETE FROM rest WHERE id = 4 AND \"re gion\" = 'b'");
        source.run("INSERT INTO orders SELECT n, 'b', 1 + n % 5 FROM generate_series(201, 210) n");
        sync.export();
        sync.refuses("import", "orders", "id=203");
    }

    /** Each gives the orders a second foreign key, which they satisfy, and which a query could not check as the server does. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE codes (code numeric PRIMARY KEY); ALTER TABLE codes OWNER TO owner; ALTER TABLE orders ADD FOREIGN KEY (code) REFERENCES codes NOT VALID",
                "CREATE TABLE codes (code int PRIMARY KEY); GRANT ALL ON codes TO owner; ALTER TABLE orders ADD FOREIGN KEY (code) REFERENCES codes MATCH FULL NOT VALID",
                "CREATE TABLE codes (code int PRIMARY KEY); GRANT SELECT ON codes TO owner; ALTER TABLE orders ADD FOREIGN KEY (code) REFERENCES codes NOT VALID",
                "CREATE TABLE codes (code int PRIMARY KEY); GRANT ALL ON codes TO owner; ALTER TABLE codes ENABLE ROW LEVEL SECURITY; ALTER TABLE orders ADD FOREIGN KEY (code) REFERENCES codes NOT VALID"
            })
    void otherKeysAreLeftToTheServer(String secondKey) {
        copy(SHOP);
        ((PostgresServer.Database) target)
                .asSuperuser()
                .run(secondKey + "; INSERT INTO codes SELECT generate_series(1, 110)");
        countRoles();
        source.run(NEW_ORDERS);

        sync.ferryAndCompare();

        assertThat(writtenByRole()).containsExactly("origin|10");
    }

    @Test
    void aKeyOfOnePartitionIsLeftToTheServer() {
        sync.both("""
                CREATE TABLE customers (id int PRIMARY KEY);
                CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers, code int) PARTITION BY RANGE (id);
                CREATE TABLE early PARTITION OF orders FOR VALUES FROM (0) TO (105);
                CREATE TABLE late PARTITION OF orders DEFAULT""");
        copy("SELECT");
        target.run(
                "CREATE TABLE codes (code int PRIMARY KEY); ALTER TABLE late ADD FOREIGN KEY (code) REFERENCES codes");
        source.run(NEW_ORDERS);
        sync.export();
        sync.refuses("import", "codes");

        target.run("INSERT INTO codes SELECT generate_series(105, 110)");
        countRoles();
        sync.ferryAndCompare();
        assertThat(writtenByRole()).containsExactly("origin|10");
    }

    /** The other session cannot see the new orders, so only a lock keeps it from deleting their customer. */
    @Test
    void theParentsOfNewRowsAreLockedUntilTheCommit() {
        copy(SHOP);
        source.run(NEW_ORDERS);
        sync.export();
        sync.write("after.sql", "UPDATE customers SET id = id WHERE id = 20");
        sync.importer("afterImport", "after.sql");

        importWhileHolding(
                        "SELECT FROM customers WHERE id = 20 FOR UPDATE",
                        other -> assertThatThrownBy(() ->
                                        other.run("SET LOCAL lock_timeout = 1; DELETE FROM customers WHERE id = 3"))
                                .isInstanceOfSatisfying(
                                        Sql.Failed.class,
                                        failed -> assertThat(failed.state()).isEqualTo("55P03")))
                .succeeded();

        sync.assertSame();
    }

    @Test
    void aChildThatIsCommittedWhileTheDeleteWaitsIsSeen() {
        copy(SHOP);
        source.run(FEWER_CUSTOMERS);
        sync.export();

        importWhileHolding("INSERT INTO orders VALUES (999, 15)", other -> other.run("COMMIT"))
                .failed(1, "orders");

        assertThat(target.value("SELECT count(*) FROM customers")).isEqualTo("20");
    }

    /** The import cannot see the migration when it makes its plan, and then waits for its lock. */
    @Test
    void aKeyThatAMigrationAddsMeanwhileIsChecked() {
        copy(SHOP);
        target.run("CREATE TABLE codes (code int PRIMARY KEY); INSERT INTO codes VALUES (1)");
        source.run(NEW_ORDERS);
        sync.export();

        importWhileHolding("ALTER TABLE orders ADD FOREIGN KEY (code) REFERENCES codes", other -> other.run("COMMIT"))
                .failed(1, "orders");

        assertThat(target.rows("SELECT id FROM orders")).containsExactly("1");
    }

    @Test
    void aCascadeThatAMigrationAddsMeanwhileIsPerformed() {
        copy(SHOP);
        source.run(FEWER_CUSTOMERS);
        sync.export();
        String migration = """
                CREATE TABLE notes (id int, customer int REFERENCES customers ON DELETE CASCADE);
                INSERT INTO notes VALUES (1, 1), (2, 15)""";

        importWhileHolding(migration, other -> other.run("COMMIT")).succeeded();

        assertThat(target.rows("SELECT id FROM notes")).containsExactly("1");
    }

    private Result importWhileHolding(String locks, Consumer<Sql> onceItWaits) {
        CompletableFuture<Result> running;
        try (Sql other = target.open()) {
            other.run("BEGIN; " + locks);
            running = CompletableFuture.supplyAsync(() -> sync.command("import"));
            String waiting =
                    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !target.rows(waiting).isEmpty());
            onceItWaits.accept(other);
        }
        return running.join();
    }

    /** The target loses a row and gains one of its own in each round, so some imports must fail. */
    @Test
    void anImportEndsAsItWouldWithTheServersOwnChecks() {
        Random random = new Random(Seed.VALUE);
        sync.both("CREATE TABLE nodes (id int PRIMARY KEY, parent int REFERENCES nodes)");
        source.run("INSERT INTO nodes VALUES (0, NULL)");
        sync.ferry();
        String someLeaves =
                "SELECT id FROM nodes n WHERE id > 0 AND id NOT IN (SELECT parent FROM nodes WHERE id <> 0) ORDER BY md5(id || '%d') LIMIT %d";
        for (int round = 1; round <= 8; round++) {
            source.run("DELETE FROM nodes WHERE id IN (" + someLeaves.formatted(random.nextInt(), 6) + ")");
            for (int id = 10 * round; id < 10 * round + 10; id++) {
                source.run("INSERT INTO nodes SELECT %d, id FROM nodes ORDER BY md5(id || '%d') LIMIT 1"
                        .formatted(id, random.nextInt()));
            }
            target.run("DELETE FROM nodes WHERE id IN (" + someLeaves.formatted(random.nextInt(), 1) + ")");
            target.run("INSERT INTO nodes SELECT -1, id FROM (" + someLeaves.formatted(random.nextInt(), 1) + ") leaf");
            sync.export();
            grant.close();
            int byServer = sync.command("import", "--dry-run").code();
            grant = new ReplicationRoleGrant(target);

            assertThat(sync.command("import").code()).isEqualTo(byServer);

            assertThat(target.rows("SELECT id FROM nodes WHERE parent NOT IN (SELECT id FROM nodes)"))
                    .isEmpty();
            target.run("DELETE FROM nodes WHERE id < 0");
            sync.importRuns("--resync");
            sync.assertSame();
        }
    }
}
