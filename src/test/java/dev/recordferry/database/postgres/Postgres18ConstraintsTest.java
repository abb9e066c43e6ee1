package dev.recordferry.database.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Constraints and columns that came with version 18. */
class Postgres18ConstraintsTest extends SyncTest {
    private static final String TEMPORAL = """
            CREATE TABLE room (id int4range, valid int4range, code text UNIQUE, PRIMARY KEY (id, valid WITHOUT OVERLAPS));
            CREATE TABLE stay (id int PRIMARY KEY, room int4range, valid int4range, FOREIGN KEY (room, PERIOD valid) REFERENCES room (id, PERIOD valid));
            INSERT INTO room VALUES ('[1,2)', '[0,10)', 'a'), ('[1,2)', '[10,20)', 'b');
            INSERT INTO stay VALUES (1, '[1,2)', '[5,15)'), (2, '[1,2)', '[0,10)');""";

    private static final String UNENFORCED = """
            CREATE TABLE shelf (id int PRIMARY KEY, code text UNIQUE);
            CREATE TABLE book (id int PRIMARY KEY, shelf int REFERENCES shelf NOT ENFORCED, CHECK (id < 0) NOT ENFORCED);
            CREATE TABLE lamp (id int PRIMARY KEY, shelf int REFERENCES shelf ON DELETE CASCADE NOT ENFORCED);
            INSERT INTO shelf VALUES (1, 'a'); INSERT INTO book VALUES (1, 1), (2, 77); INSERT INTO lamp VALUES (1, 1);""";

    @Test
    void aForeignKeyThatIsNotEnforcedDeletesAndClearsNothing() {
        source.run(UNENFORCED);
        sync.importer("onConflict", "sourceWins")
                .importer("tables.book.missingParent.shelf", "null")
                .ferryAndCompare();
        target.run("INSERT INTO shelf VALUES (900, 'b')");
        source.run("DELETE FROM shelf; INSERT INTO shelf VALUES (2, 'b'); INSERT INTO book VALUES (3, 78)");
        sync.ferryAndCompare();
    }

    @Test
    void constraintsThatAreNotEnforcedAreNotBlamedForAConflict() {
        source.run(UNENFORCED);
        sync.ferry();
        target.run("INSERT INTO shelf VALUES (900, 'b')");
        source.run("INSERT INTO shelf VALUES (2, 'b'); INSERT INTO book VALUES (3, 78)");
        sync.export();
        assertThat(sync.refuses("import", "shelf").output()).doesNotContain("book_id_check", "book.shelf", "id=3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPeriodThatSeveralParentsCoverKeepsItsRow(boolean shortTransactions) {
        source.run(TEMPORAL);
        if (shortTransactions) {
            sync.importer("batchSize", 1);
        }
        sync.importer("onConflict", "sourceWins")
                .importer("tables.stay.missingParent.room", "null")
                .ferryAndCompare();
        target.run(
                "INSERT INTO room VALUES ('[9,10)', '[0,10)', 'c'); INSERT INTO stay VALUES (900, '[9,10)', '[2,3)')");
        source.run("""
                WITH shortened AS (UPDATE room SET valid = '[0,7)' WHERE code = 'a' RETURNING id) INSERT INTO room SELECT id, '[7,10)', 'c' FROM shortened;
                INSERT INTO stay VALUES (3, '[1,2)', '[6,12)')""");
        sync.ferryAndCompare();
    }

    @Test
    void missingParentClearsOnlyAPeriodThatIsNotCovered() {
        source.run(TEMPORAL);
        sync.exporter("tables.room.where", "code = 'a'")
                .importer("tables.stay.missingParent.room", "null")
                .ferry();
        assertThat(target.rows("SELECT id FROM stay WHERE room IS NULL")).containsExactly("1");
    }

    @Test
    void periodsOfAUniqueConstraintMoveBetweenRows() {
        source.run("""
                CREATE TABLE price (id int PRIMARY KEY, item int4range, valid int4range, UNIQUE (item, valid WITHOUT OVERLAPS));
                INSERT INTO price VALUES (1, '[1,2)', '[0,10)'), (2, '[1,2)', '[10,20)'), (3, '[1,2)', '[20,30)')""");
        sync.ferry();
        source.run("""
                UPDATE price SET valid = '[12,18)' WHERE id = 2; UPDATE price SET valid = '[0,12)' WHERE id = 1;
                UPDATE price SET valid = '[18,30)' WHERE id = 3""");
        sync.ferryAndCompare();
    }

    @Test
    void aNotNullThatIsNotValidMakesNoKeyUntilItIsValidated() {
        source.run("""
                CREATE TABLE tag (code int UNIQUE, label text); INSERT INTO tag VALUES (NULL, 'a'), (NULL, 'b'), (1, 'c');
                ALTER TABLE tag ADD CONSTRAINT filled NOT NULL code NOT VALID;
                CREATE TABLE note (id int PRIMARY KEY, body text); INSERT INTO note VALUES (1, NULL);
                ALTER TABLE note ADD NOT NULL body NOT VALID""");
        sync.ferryAndCompare();
        source.run("DELETE FROM tag WHERE label = 'a'; INSERT INTO note VALUES (2, 'x')");
        sync.ferryAndCompare();
        source.run("DELETE FROM tag WHERE code IS NULL; ALTER TABLE tag VALIDATE CONSTRAINT filled");
        sync.ferryAndCompare();
        assertThat(
                        target.rows(
                                "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'n' AND conrelid = 'tag'::regclass"))
                .containsExactly("NOT NULL code");
    }

    @Test
    void aTargetComputesItsOwnVirtualColumns() {
        sync.both(
                "CREATE TABLE line (id int PRIMARY KEY, qty int, twice int NOT NULL GENERATED ALWAYS AS (qty * 2) VIRTUAL)");
        source.run("INSERT INTO line VALUES (1, 1), (2, 2)");
        sync.ferryAndCompare();
        source.run("UPDATE line SET qty = 5 WHERE id = 1");
        sync.ferryAndCompare();
    }

    @Test
    void anotherEngineGetsNoForeignKeyThatTheRowsWouldBreak(@TempDir Path folder) {
        try (Sync toH2 = new Sync(Engine.POSTGRES.source(folder), Engine.H2.target(folder), folder)) {
            toH2.source.run(UNENFORCED + TEMPORAL);
            toH2.ferry();
            toH2.source.run("DELETE FROM shelf");
            toH2.ferry();
            toH2.command("verify").succeeded();
        }
    }
}
