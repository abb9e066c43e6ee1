package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.BulkRows;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What every SQL engine promises of {@code afterImport}. */
abstract class AfterImportContract extends SyncTest {
    /** Settings that would make the ledger's write fail, or send it elsewhere. */
    protected abstract String harmfulSettings();

    /** Statements of this engine that are refused, each with words of the reason. */
    protected Map<String, String> refused() {
        return Map.of("TRUNCATE TABLE hook", "could commit", "CREATE TABLE more (id int)", "could commit");
    }

    protected void hooks(String file) {
        source.run("""
                CREATE TABLE hook (id int PRIMARY KEY, url varchar(40));
                CREATE TABLE delivery (id int PRIMARY KEY, hook int, FOREIGN KEY (hook) REFERENCES hook (id) ON DELETE CASCADE);
                CREATE TABLE note (id int PRIMARY KEY, body varchar(9));
                INSERT INTO hook VALUES (1, 'live'), (2, 'live'); INSERT INTO delivery VALUES (1, 1), (2, 2); INSERT INTO note VALUES (1, 'a')""");
        sync.write("after.sql", file);
        sync.importer("afterImport", "after.sql");
    }

    @Test
    @BulkRows(1)
    void filesRunOnNewTablesAndVerifyKnowsWhatTheyWrote() {
        hooks("\uFEFF-- it's ours;\r\nUPDATE hook SET url = 'sink;?' /* ; */ WHERE id IN (SELECT id FROM note);;\r\n"
                + harmfulSettings());
        sync.write("more.sql", "DELETE FROM hook WHERE id = 2;\nINSERT INTO hook VALUES (9, 'own') -- the end");
        sync.importer("afterImport", "after.sql, more.sql").ferry().says("Ran after.sql, which wrote hook.");
        assertThat(target.rows("SELECT * FROM hook")).containsExactlyInAnyOrder("1|sink;?", "9|own");
        assertThat(target.rows("SELECT id FROM delivery")).containsExactly("1");
        sync.command("verify").succeeded().says("by key only, since afterImport writes it", "1 missing (id=2)");

        // With nothing new the files do not run, or the INSERT would fail.
        sync.ferry();
        target.run("UPDATE note SET body = 'by hand'");
        sync.refuses("verify", "note 1 different");

        sync.importRuns("--resync");
        assertThat(target.rows("SELECT * FROM hook")).containsExactlyInAnyOrder("1|sink;?", "9|own");

        sync.write("nothing.sql", "");
        sync.importer("afterImport", "nothing.sql").importRuns("--resync");
        target.run("UPDATE hook SET url = 'by hand' WHERE id = 1");
        sync.refuses("verify", "hook 1 different");
    }

    @Test
    void aDryRunOrAFailureLeavesNothingEvenWithABatchSize() {
        hooks("SELECT no_such_column");
        sync.importer("batchSize", 1).export();
        sync.command("import").failed(1, "after.sql, line 1");
        assertThat(target.content().values()).allMatch(List::isEmpty);
        sync.write("after.sql", "UPDATE hook SET url = 'sink'");
        sync.importRuns();
        sync.command("verify").succeeded();
        target.run("UPDATE hook SET url = 'by hand'");
        source.run("INSERT INTO hook VALUES (3, 'live'), (4, 'live')");
        sync.export();

        sync.importRuns("--dry-run").says("Ran after.sql");
        sync.write("after.sql", harmfulSettings() + "\n-- next\nSELECT no_such_column;");
        sync.refuses("import", "after.sql, line 3", "No row was changed");

        assertThat(target.rows("SELECT url FROM hook")).containsExactly("by hand", "by hand");
    }

    @Test
    void mistakesAreFoundBeforeConnecting() {
        sync.importer("afterImport", "after.sql").command("check").failed(2, "Cannot read the afterImport file");
        Map<String, String> everywhere =
                Map.of("commit", "transaction control", "\\i other.sql", "client command", "SELECT 'a", "never closed");
        for (Map<String, String> mistakes : List.of(everywhere, refused())) {
            mistakes.forEach((statement, reason) -> {
                sync.write("after.sql", "SELECT 1;\r\n" + statement);
                sync.command("import").failed(2, reason, "after.sql, line 2");
            });
        }
    }

    @Test
    void nullIsNotOfferedForAMissingParentThatIsRequired() {
        sync.both("""
                CREATE TABLE author (id int PRIMARY KEY);
                CREATE TABLE post (id int PRIMARY KEY, author int NOT NULL, FOREIGN KEY (author) REFERENCES author (id))""");
        source.run("INSERT INTO author VALUES (1); INSERT INTO post VALUES (1, 1)");
        sync.exporter("excludedTypes", "author").export();

        sync.refuses("import", "missingParent.author to a key that it has");
    }

    @Test
    void aConflictNamesTheRowInTheWayAndOffersSourceWinsOnlyIfThatHelps() {
        sync.both("""
                CREATE TABLE author (id int PRIMARY KEY, email varchar(40) UNIQUE);
                CREATE TABLE post (id int PRIMARY KEY, author int, FOREIGN KEY (author) REFERENCES author (id))""");
        source.run("INSERT INTO author VALUES (1, 'one'), (2, 'two')");
        target.run("INSERT INTO author VALUES (70, 'mine')");
        sync.export();
        sync.refuses("import", "it holds 1 row, and the import brings 2 records");
        sync.importRuns("--adopt");
        target.run("INSERT INTO post VALUES (80, 2)");
        source.run("DELETE FROM author WHERE id = 2; INSERT INTO author VALUES (3, 'mine')");
        sync.export();
        sync.refuses("import", "In the way, in author: id=70", "onConflict=sourceWins");

        sync.importer("tables.author.keep", "id = 70").importer("tables.post.keep", "id = 80");
        assertThat(sync.refuses("import", "protected by keep, in author: id=70", "protected by keep, in post: id=80")
                        .output())
                .doesNotContain("sourceWins");
    }
}
