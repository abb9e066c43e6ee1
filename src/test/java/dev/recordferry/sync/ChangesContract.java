package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What every engine and capture promises about the rows that cross. */
abstract class ChangesContract extends SyncTest {
    private static final String SHOP = """
            CREATE TABLE customer (id int PRIMARY KEY, name varchar(40) NOT NULL);
            CREATE TABLE purchase (id int PRIMARY KEY, customer int, note varchar(99), FOREIGN KEY (customer) REFERENCES customer (id))""";

    private void fillShop() {
        source.run(SHOP + "; INSERT INTO customer " + values(20, "(%d, 'name %d')") + "; INSERT INTO purchase "
                + values(20, "(%d, %d, NULL)"));
    }

    @Test
    void onlyWhatChangedCrosses() {
        fillShop();
        sync.ferryAndCompare();
        source.run(
                "UPDATE customer SET name = 'Zoë' WHERE id = 3; DELETE FROM purchase WHERE id = 7; INSERT INTO purchase VALUES (21, 3, '')");

        sync.ferryAndCompare().says("customer 1 updated", "purchase 1 inserted, 1 deleted");

        assertThat(sync.sent())
                .containsExactlyInAnyOrder(
                        "{\"id\":3,\"name\":\"Zoë\"}", "{\"id\":21,\"customer\":3,\"note\":\"\"}", "{\"id\":7}");
        sync.command("verify").succeeded();
    }

    @Test
    void aPollThatFindsNothingPublishesNoRun() {
        fillShop();
        sync.ferry();
        List<Path> files = sync.files();

        sync.export().says("No changes");

        assertThat(sync.files()).isEqualTo(files);
        sync.importRuns().says("Up to date");
    }

    @Test
    void aTransactionThatStaysOpenAcrossAnExportArrivesWithTheNext() throws SQLException {
        fillShop();
        sync.ferry();
        try (Connection connection = source.connect();
                Statement slow = connection.createStatement()) {
            connection.setAutoCommit(false);
            slow.execute("INSERT INTO customer VALUES (21, 'slow')");
            source.run("INSERT INTO customer VALUES (22, 'quick')");
            sync.ferry();
            assertThat(target.rows("SELECT id FROM customer WHERE id > 20")).containsExactly("22");
            connection.commit();
        }
        sync.ferryAndCompare();
    }

    @Test
    void pendingRunsApplyTogetherAndTheNewestVersionWins() {
        fillShop();
        sync.ferry();
        source.run(
                "UPDATE customer SET name = 'first' WHERE id = 1; DELETE FROM purchase WHERE id = 2; INSERT INTO purchase VALUES (30, 1, 'brief')");
        sync.export();
        source.run(
                "UPDATE customer SET name = 'second' WHERE id = 1; INSERT INTO purchase VALUES (2, 5, 'back'); DELETE FROM purchase WHERE id = 30");

        sync.ferryAndCompare().says("runs 2 to 3", "2 rows changed");
    }

    @Test
    void keysThatLookAlikeStayApart() {
        source.run("""
                CREATE TABLE pair (a varchar(9), b varchar(9), n int, PRIMARY KEY (b, a));
                INSERT INTO pair VALUES ('ab', 'c', 1), ('a', 'bc', 2), ('x\ty', 'z', 3), ('x', 'y\tz', 4), ('', '', 5)""");
        sync.ferryAndCompare();
        source.run("DELETE FROM pair WHERE n IN (1, 3); UPDATE pair SET a = 'moved' WHERE n = 5");
        sync.ferryAndCompare();
    }

    @Test
    void aTableWithNoKeyIsReplacedOnlyWhenItChanged() {
        source.run(
                "CREATE TABLE loose (n int, note varchar(9)); INSERT INTO loose VALUES (1, 'twin'), (1, 'twin'), (NULL, NULL)");
        sync.ferryAndCompare();
        sync.export().says("No changes");
        source.run("UPDATE loose SET n = 2 WHERE n = 1");
        sync.ferryAndCompare();
        sync.command("verify").succeeded();
        source.run("DELETE FROM loose");
        sync.ferryAndCompare();
    }

    @Test
    void aUniqueIndexServesAsKey() {
        source.run(
                "CREATE TABLE code (name varchar(9) NOT NULL UNIQUE, n int); INSERT INTO code VALUES ('a', 1), ('b', 2)");
        sync.ferry();
        source.run("UPDATE code SET n = 3 WHERE name = 'a'");
        sync.ferryAndCompare();
        assertThat(sync.sent()).hasSize(1);
    }

    @Test
    void aKeyFromTheSettingsIsUsedAndChecked() {
        source.run("CREATE TABLE event (ref int, n int); INSERT INTO event VALUES (1, 1), (2, 2)");
        sync.ferry();
        sync.exporter("tables.event.key", "REF").ferryAndCompare();
        source.run("UPDATE event SET n = 9 WHERE ref = 2");
        sync.ferryAndCompare();
        assertThat(sync.sent()).hasSize(1);

        source.run("INSERT INTO event VALUES (2, 3)");
        sync.refuses("export", "event", "two rows");
        source.run("UPDATE event SET ref = NULL WHERE n = 3");
        sync.refuses("export", "event", "NULL");
    }

    @Test
    void aRowThatStopsMatchingWhereIsDeleted() {
        fillShop();
        sync.exporter("tables.purchase.where", "note IS NULL AND id <= 3").ferry();
        source.run("UPDATE purchase SET note = 'hidden' WHERE id = 2");
        sync.ferry();
        assertThat(target.rows("SELECT id FROM purchase")).containsExactlyInAnyOrder("1", "3");

        sync.exporter("tables.purchase.where", null).ferryAndCompare();
    }

    @Test
    void cyclesAndUniqueValuesThatMoveApplyAcrossFiles() {
        sync.both("""
                CREATE TABLE team (id int PRIMARY KEY, code varchar(30) NOT NULL UNIQUE, captain int);
                CREATE TABLE player (id int PRIMARY KEY, team int NOT NULL, FOREIGN KEY (team) REFERENCES team (id) ON DELETE CASCADE);
                ALTER TABLE team ADD FOREIGN KEY (captain) REFERENCES player (id)""");
        source.run(
                "INSERT INTO team VALUES (1, 'a', NULL), (2, 'b', NULL), (3, 'c', NULL); INSERT INTO player VALUES (10, 1), (20, 2), (30, 3); UPDATE team SET captain = id * 10");
        sync.exporter("batchSize", 1).ferryAndCompare();
        source.run(
                "UPDATE team SET code = 'x' WHERE id = 1; UPDATE team SET code = 'a' WHERE id = 2; UPDATE team SET code = 'b' WHERE id = 3; UPDATE team SET code = 'c' WHERE id = 1");
        sync.ferryAndCompare();
        source.run(
                "INSERT INTO team VALUES (4, 'x', 20); UPDATE player SET team = 4 WHERE team = 2; DELETE FROM team WHERE id = 2; UPDATE team SET code = 'a' WHERE id = 4");
        sync.ferryAndCompare();
    }

    @Test
    void childrenStayWithAReferencedValueThatMovesToAnotherRow() {
        sync.both("""
                CREATE TABLE tag (id int PRIMARY KEY, code varchar(9) NOT NULL UNIQUE);
                CREATE TABLE post (id int PRIMARY KEY, tag varchar(9), FOREIGN KEY (tag) REFERENCES tag (code) ON UPDATE CASCADE ON DELETE CASCADE)""");
        source.run(
                "INSERT INTO tag VALUES (1, 'a'), (2, 'b'), (3, 'c'); INSERT INTO post VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        sync.ferry();
        source.run("""
                UPDATE tag SET code = 'x' WHERE id = 1; UPDATE tag SET code = 'a' WHERE id = 2; UPDATE tag SET code = 'b' WHERE id = 1;
                DELETE FROM tag WHERE id = 3; INSERT INTO tag VALUES (4, 'c'); INSERT INTO post VALUES (3, 'c')""");
        sync.ferryAndCompare();
    }

    @Test
    void tablesThatItCreatedFollowTheSourceThroughPendingRuns() {
        fillShop();
        sync.ferry();
        source.run("UPDATE purchase SET note = 'old shape' WHERE id = 1; DELETE FROM purchase WHERE id = 2");
        sync.export();
        source.run(
                "ALTER TABLE purchase ADD amount int DEFAULT 40 NOT NULL; ALTER TABLE purchase DROP COLUMN note; DELETE FROM purchase WHERE id = 3");
        sync.export();
        source.run("""
                ALTER TABLE customer RENAME COLUMN name TO title;
                CREATE TABLE refund (id int PRIMARY KEY, purchase int, FOREIGN KEY (purchase) REFERENCES purchase (id)); INSERT INTO refund VALUES (1, 1)""");

        sync.ferryAndCompare();

        assertThat(target.content()).isEqualTo(source.content());
        assertThatThrownBy(() -> target.run("INSERT INTO refund VALUES (2, 999)"))
                .isInstanceOf(Sql.Failed.class);
    }

    @Test
    void aTableThatVanishesStaysAndIsReplacedIfItReturns() {
        fillShop();
        sync.ferry();
        source.run("DROP TABLE purchase; DELETE FROM customer WHERE id = 1");
        sync.export().says("purchase no longer exported");
        sync.importRuns();
        assertThat(target.value("SELECT count(*) FROM purchase")).isEqualTo("20");

        source.run(SHOP.substring(SHOP.indexOf(';') + 1) + "; INSERT INTO purchase VALUES (99, 2, NULL)");
        sync.ferryAndCompare();
    }

    @Test
    void aFullRunServesANewTargetAndCostsAnOldOneOnlyTheChanges() {
        fillShop();
        sync.ferry();
        source.run("UPDATE customer SET name = 'changed' WHERE id = 1; DELETE FROM purchase WHERE id = 1");
        sync.export("--full").says("full run 2");
        assertThat(sync.sent()).hasSize(40);
        target.run("UPDATE customer SET name = 'edited here' WHERE id = 2");

        sync.importRuns().says("2 rows changed");
        sync.importRuns("--resync").says("1 row changed");

        sync.assertSame();
    }

    @Test
    void shortTransactionsEndInTheSameRows() {
        sync.both(
                SHOP
                        + "; CREATE TABLE node (id int PRIMARY KEY, up int, code int UNIQUE, FOREIGN KEY (up) REFERENCES node (id) ON DELETE CASCADE)");
        source.run("INSERT INTO customer " + values(9, "(%d, 'n')") + "; INSERT INTO purchase "
                + values(9, "(%d, %d, NULL)") + "; INSERT INTO node " + values(9, "(%d, NULL, %d)")
                + "; UPDATE node SET up = id + 1 WHERE id < 9");
        sync.importer("batchSize", 2).ferryAndCompare();
        source.run("""
                UPDATE node SET code = -code; UPDATE node SET code = 10 + code; UPDATE node SET up = 9 WHERE id = 4; DELETE FROM node WHERE id = 5;
                DELETE FROM purchase WHERE id > 4; DELETE FROM customer WHERE id > 4""");
        sync.ferryAndCompare();
    }

    @Test
    void afterACopyDownOnlyNewerRowsCross() {
        sync.both(
                "CREATE TABLE post (id int PRIMARY KEY, title varchar(9), updated_at timestamp NULL); INSERT INTO post "
                        + values(9, "(%d, 'old', '2020-01-01 00:00:00')"));
        source.run(
                "UPDATE post SET title = 'new', updated_at = '2020-06-01 00:00:00' WHERE id = 1; UPDATE post SET updated_at = NULL WHERE id = 2");

        sync.exporter("earliestDate", "2020-06-01").ferryAndCompare("--adopt").says("The target matches");

        assertThat(sync.sent()).hasSize(2);
        source.run("UPDATE post SET title = 'quiet' WHERE id = 5; DELETE FROM post WHERE id = 6");
        sync.ferryAndCompare();
    }
}
