package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An importer that dies at any durable step leaves the old rows or the new ones, and the next one carries on. */
abstract class ImportCrashContract extends SyncTest {
    private Bank bank;

    /** Whether the engine loads a large new table in another way than a small one. */
    protected boolean loadsAside() {
        return true;
    }

    /** How many of the bank's tables a crash leaves aside. On PostgreSQL the archive's is committed only once it is whole. */
    protected int tablesAside(CrashPoint point) {
        return point == CrashPoint.BEFORE_COMMIT ? 1 : 0;
    }

    @BeforeEach
    void openBank() {
        bank = new Bank(source, 2);
    }

    @ParameterizedTest
    @EnumSource(names = {"AFTER_DEFINITIONS", "AFTER_STAGING", "BEFORE_COMMIT", "AFTER_COMMIT"})
    void aFirstImportShowsAllRowsOrNone(CrashPoint point) {
        if (loadsAside()) {
            bank.addArchive();
        }
        sync.export();

        Aftermath.crash(sync, point, "import");

        if (point == CrashPoint.AFTER_COMMIT) {
            sync.assertSame();
        } else {
            assertThat(target.content().values()).allMatch(List::isEmpty);
            assertThat(Aftermath.loadTables(target)).hasSize(loadsAside() ? tablesAside(point) : 0);
        }
        Aftermath.recovers(sync, bank);
        assertConstraintsHold();
    }

    @ParameterizedTest
    @EnumSource(names = {"AFTER_DEFINITIONS", "AFTER_STAGING", "BEFORE_COMMIT", "AFTER_COMMIT"})
    void aLaterImportWithAMigrationShowsTheOldRowsOrTheNew(CrashPoint point) {
        source.run("CREATE TABLE branch (id int PRIMARY KEY, town varchar(9)); INSERT INTO branch VALUES (1, 'Ayr')");
        sync.ferry();
        List<String> before = books();
        bank.trade();
        source.run("""
                ALTER TABLE branch ADD COLUMN staff int DEFAULT 3;
                CREATE TABLE memo (words varchar(9)); INSERT INTO memo VALUES ('twice'), ('twice')""");
        sync.export();

        Aftermath.crash(sync, point, "import");

        if (point == CrashPoint.AFTER_COMMIT) {
            sync.assertSame();
        } else {
            assertThat(books()).isEqualTo(before);
            assertThat(target.content().getOrDefault("memo", List.of())).isEmpty();
        }
        source.run("ALTER TABLE branch DROP COLUMN staff; ALTER TABLE memo ADD COLUMN author int");
        Aftermath.recovers(sync, bank);
        assertThat(target.content()).isEqualTo(source.content());
    }

    @Test
    void aMigrationThatTheSourceTakesBackAfterTheCrashLeavesNothing() {
        source.run("CREATE TABLE branch (id int PRIMARY KEY, town varchar(9)); INSERT INTO branch VALUES (1, 'Ayr')");
        sync.ferry();
        source.run("""
                ALTER TABLE branch RENAME COLUMN town TO city;
                ALTER TABLE branch ADD CONSTRAINT one_branch CHECK (id = 1)""");
        sync.export();

        Aftermath.crash(sync, CrashPoint.AFTER_DEFINITIONS, "import");

        source.run("""
                ALTER TABLE branch RENAME COLUMN city TO town;
                ALTER TABLE branch DROP CONSTRAINT one_branch;
                INSERT INTO branch VALUES (2, 'Ely')""");
        Aftermath.recovers(sync, bank);
        assertThat(target.content()).isEqualTo(source.content());
    }

    @ParameterizedTest
    @EnumSource(names = {"AFTER_SHORT_TRANSACTION", "BEFORE_COMMIT"})
    void aFirstImportInShortTransactionsIsReplayed(CrashPoint point) {
        sync.importer("batchSize", 7).export();

        Aftermath.crash(sync, point, "import");

        String accounts = "SELECT * FROM account";
        assertThat(target.rows(accounts)).isNotEmpty().isSubsetOf(source.rows(accounts));
        assertNoOrphans();
        source.run("DELETE FROM payment");
        Aftermath.recovers(sync, bank);
        assertConstraintsHold();
    }

    @Test
    void aLaterImportInShortTransactionsIsReplayed() {
        sync.ferry();
        List<String> before = books();
        bank.trade();
        sync.importer("batchSize", 2).export();

        Aftermath.crash(sync, CrashPoint.AFTER_SHORT_TRANSACTION, "import");

        assertThat(books()).isNotEqualTo(before);
        assertNoOrphans();
        Aftermath.nextProcessTidiesUp(sync, "import");
        sync.assertSame();
        Aftermath.recovers(sync, bank);
    }

    @Test
    void rowsThatAShortTransactionCommittedFollowTheSourceBack() {
        source.run("CREATE TABLE branch (id int PRIMARY KEY, staff int); INSERT INTO branch VALUES (1, 1), (2, 2)");
        sync.ferry();
        source.run("UPDATE branch SET staff = 9 WHERE id = 1; UPDATE branch SET id = 3 WHERE id = 2");
        sync.importer("batchSize", 1).export();

        Aftermath.crash(sync, CrashPoint.BEFORE_COMMIT, "import");

        assertThat(target.rows("SELECT * FROM branch")).contains("1|9", "3|2");
        source.run("UPDATE branch SET staff = 1 WHERE id = 1; UPDATE branch SET id = 2 WHERE id = 3");
        Aftermath.recovers(sync, bank);
    }

    private List<String> books() {
        return Stream.of("account", "payment")
                .flatMap(table -> target.rows("SELECT * FROM " + table + " ORDER BY id").stream())
                .toList();
    }

    private void assertNoOrphans() {
        assertThat(target.rows("SELECT id FROM payment WHERE account NOT IN (SELECT id FROM account)"))
                .isEmpty();
    }

    /** Tables whose creation was interrupted have got their constraints all the same. */
    private void assertConstraintsHold() {
        try (Sql sql = target.open()) {
            for (String breach : List.of("INSERT INTO payment VALUES (-1, -1, 0)", "UPDATE account SET seat = 0")) {
                assertThat(sql.tryInAutoCommit(breach))
                        .as(breach)
                        .hasValueSatisfying(
                                refusal -> assertThat(refusal.state()).startsWith("23"));
            }
        }
    }
}
