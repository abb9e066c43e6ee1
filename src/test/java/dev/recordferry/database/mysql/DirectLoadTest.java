package dev.recordferry.database.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.BulkRows;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A large load into tables that migrations built, or into none. */
@BulkRows(10)
class DirectLoadTest extends SyncTest {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB, folder);
    }

    @BeforeEach
    void createTables() {
        sync.both("""
                CREATE TABLE author (id int PRIMARY KEY, email varchar(9) UNIQUE);
                CREATE TABLE post (id int PRIMARY KEY, author int, FOREIGN KEY (author) REFERENCES author (id) ON DELETE CASCADE);
                CREATE TABLE visit (post int)""");
        source.run("INSERT INTO author " + values(30, "(%d, 'a%d')") + "; INSERT INTO post " + values(30, "(%d, %d)")
                + "; INSERT INTO visit " + values(30, "(7)"));
    }

    @Test
    void earlierRowsAreUpdatedOrDeletedAndDefinitionsStay() {
        target.run("INSERT INTO author VALUES (1, 'seed'), (99, 'surplus')");
        var definition = target.rows("SHOW CREATE TABLE post");

        Result result = sync.ferryAndCompare("--adopt", "--resync").says("29 inserted", "1 updated", "1 deleted");

        assertThat(result.output()).doesNotContain("Starting over");
        assertThat(target.rows("SHOW CREATE TABLE post")).isEqualTo(definition);
    }

    @Test
    void theIndexesOfNewTablesAreNotReportedAsLacking() {
        target.run("DROP TABLE visit, post, author");

        assertThat(sync.ferryAndCompare().output()).doesNotContain("lacks");
    }

    @Test
    void newTablesThatTakeSeveralTransactionsArriveWhole() {
        target.run("DROP TABLE visit, post, author");
        for (String table : List.of("a", "b", "c")) {
            source.run("CREATE TABLE " + table
                    + " (PRIMARY KEY (id)) SELECT seq AS id, REPEAT('x', 30000) AS v FROM seq_1_to_330");
        }

        sync.ferryAndCompare().says("created, 330 inserted");
    }

    @Test
    void largeRowsDoNotAddUpToOneHugeTransaction() {
        target.run("DROP TABLE visit, post, author");
        source.run("CREATE TABLE large (id int PRIMARY KEY, v mediumtext) SELECT seq AS id, REPEAT('x', 3000000) AS v"
                + " FROM seq_1_to_12");
        sync.export();
        long before = transactionsBegun();

        sync.importRuns().says("created, 12 inserted");

        assertThat(transactionsBegun() - before).isGreaterThanOrEqualTo(6);
    }

    private long transactionsBegun() {
        return Long.parseLong(target.value(
                "SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'COM_BEGIN'"));
    }

    @Test
    void aUniqueValueThatAnEarlierRowGivesUpMakesItStartOver() {
        target.run("INSERT INTO author VALUES (1, 'a2')");

        sync.ferryAndCompare("--adopt").says("Starting over");
    }

    @Test
    void rowsThatDoNotFitAreNamedAndNothingIsWritten() {
        target.run("ALTER TABLE visit ADD FOREIGN KEY (post) REFERENCES post (id)");
        source.run("INSERT INTO visit VALUES (404)");
        sync.export();
        sync.refuses("import", "Starting over", "visit.post");

        target.run("ALTER TABLE author MODIFY email varchar(2)");
        sync.refuses("import", "Starting over", "author.email", "id=10");
    }
}
