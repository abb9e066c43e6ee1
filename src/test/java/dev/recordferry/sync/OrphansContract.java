package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.SyncTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Orphans that the source holds under a valid foreign key are copied; those that a setting or the target causes are not. */
abstract class OrphansContract extends SyncTest {
    /** Runs a script on the source with its foreign keys off. */
    protected abstract void unchecked(String script);

    @BeforeEach
    void createTables() {
        source.run("""
                CREATE TABLE shelf (id int PRIMARY KEY);
                CREATE TABLE book (id int PRIMARY KEY, shelf int, CONSTRAINT stands FOREIGN KEY (shelf) REFERENCES shelf (id));
                CREATE TABLE label (id int PRIMARY KEY, shelf int, FOREIGN KEY (shelf) REFERENCES shelf (id) ON DELETE CASCADE);
                INSERT INTO shelf VALUES (1), (2), (3); INSERT INTO book VALUES (1, 1), (2, 2); INSERT INTO label VALUES (1, 2)""");
    }

    @Test
    void orphansArriveInTheFirstRunAndInLaterOnes() {
        unchecked("INSERT INTO book VALUES (3, 99)");
        sync.ferryAndCompare().says("The source has orphans", "book");

        unchecked("INSERT INTO book VALUES (4, 98); INSERT INTO label VALUES (2, 97)");
        sync.importer("batchSize", 1).ferryAndCompare().says("The source has orphans", "label");

        unchecked("DELETE FROM shelf WHERE id = 2");
        sync.ferryAndCompare();
        sync.command("verify").says("match");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void childrenThatTheSourceKeepsStayWhateverTheTargetHasAddedOrDeleted(boolean shortTransactions) {
        source.run("""
                CREATE TABLE visit (shelf int, FOREIGN KEY (shelf) REFERENCES shelf (id) ON DELETE CASCADE);
                INSERT INTO visit VALUES (2), (2); DELETE FROM book""");
        sync.ferry();
        target.run("INSERT INTO label VALUES (50, 1); INSERT INTO visit VALUES (1); DELETE FROM shelf WHERE id = 3");
        unchecked("DELETE FROM shelf WHERE id = 2; INSERT INTO label VALUES (2, 1)");
        if (shortTransactions) {
            sync.importer("batchSize", 1);
        }

        sync.ferry().says("The source has orphans", "label", "visit");

        assertThat(target.rows("SELECT id FROM shelf")).containsExactly("1");
        assertThat(target.rows("SELECT id FROM label ORDER BY id")).containsExactly("1", "2", "50");
        assertThat(target.rows("SELECT shelf FROM visit ORDER BY shelf")).containsExactly("1", "2", "2");
    }

    @Test
    void inATableWithoutAKeyTheSourcesChildrenAreToldByTheirValues() {
        source.run("""
                CREATE TABLE visit (note int, shelf int, FOREIGN KEY (shelf) REFERENCES shelf (id) ON DELETE CASCADE);
                INSERT INTO visit VALUES (7, 1), (8, 2); DELETE FROM book; DELETE FROM label""");
        sync.ferry();
        target.run("DELETE FROM visit WHERE shelf = 1; INSERT INTO visit VALUES (50, 3)");
        source.run("DELETE FROM shelf WHERE id = 3");
        sync.ferry();
        assertThat(target.rows("SELECT note FROM visit")).containsExactly("8");

        target.run("INSERT INTO visit VALUES (51, 1), (52, 1), (53, 1)");
        unchecked("DELETE FROM shelf WHERE id = 2");
        sync.ferry().says("The source has orphans", "visit");
        assertThat(target.rows("SELECT note FROM visit ORDER BY note")).containsExactly("8", "51", "52", "53");
    }

    @ParameterizedTest
    @ValueSource(strings = {"onConflict=sourceWins", "batchSize=1"})
    void childrenThatTheSourceKeepsStayUnderAKeyWithNoAction(String setting) {
        source.run("DELETE FROM book; INSERT INTO book VALUES (7, 3)");
        sync.importer(setting.split("=", 2)[0], setting.split("=", 2)[1]).ferry();
        unchecked("DELETE FROM shelf WHERE id = 3");

        sync.ferryAndCompare().says("The source has orphans", "book");
    }

    @Test
    void aSubsetHasTheOrphansOfItsChosenRows() {
        unchecked("INSERT INTO book VALUES (3, 99)");
        sync.exporter("tables.book.subset", "id > 1").exporter("tables.shelf.subset", "needed");

        sync.ferry().says("The source has orphans", "book");

        assertThat(target.rows("SELECT id FROM book ORDER BY id")).containsExactly("2", "3");
    }

    @Test
    void aParentThatAConditionLeavesOutIsStillMissing() {
        sync.exporter("tables.shelf.where", "id <> 2").export();

        assertThat(sync.command("import").output()).contains("missing from shelf", "missingParent");
    }

    @Test
    void aParentThatOnlyTheTargetDeletedIsStillMissing() {
        sync.ferry();
        target.run("DELETE FROM shelf WHERE id = 3");
        source.run("INSERT INTO book VALUES (3, 3)");
        sync.export();

        sync.refuses("import", "missing from shelf");
    }

    @Test
    void theTargetsOwnRowsAreNotOrphanedAlongWithTheSources() {
        sync.ferry();
        target.run("INSERT INTO book VALUES (50, 3); INSERT INTO label VALUES (50, 3)");
        unchecked("DELETE FROM shelf WHERE id = 3; INSERT INTO book VALUES (3, 99); INSERT INTO label VALUES (3, 99)");
        sync.export();
        assertThat(sync.refuses("import", "shelf", "book").output()).contains("onConflict");

        sync.importer("onConflict", "sourceWins").importRuns();
        sync.assertSame();
    }
}
