package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Result;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An importer beside the transactions of the target's application. */
abstract class SqlSharedTargetContract extends SharedTargetContract {
    static final String ROW_WAIT = "Waiting for another session's lock on a row or table";

    /** Makes the server choose the import, and not this transaction, to end a deadlock. */
    protected abstract void outrank(Sql application);

    protected Sql connectApplication() {
        return target.open();
    }

    /** Starts an import of the rows 1 to 6 of {@code item}, and returns once the application has won a deadlock with it. */
    protected CompletableFuture<Result> deadlockWithAnImport(Sql application) {
        application.run("UPDATE item SET n = 9 WHERE id = 5");
        CompletableFuture<Result> importing = startUntil(ROW_WAIT, "import");
        // In whichever order the import writes, it holds one of these.
        application.run("UPDATE item SET n = 9 WHERE id IN (4, 6)");
        return importing;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWaitForARowIsReportedAndADeadlockIsRetried(boolean shortTransactions) {
        source.run("CREATE TABLE item (id int PRIMARY KEY, n int); INSERT INTO item " + values(6, "(%d, 0)"));
        CompletableFuture<Result> importing;
        try (Sql application = connectApplication()) {
            sync.ferry();
            source.run("UPDATE item SET n = 1");
            sync.importer("batchSize", shortTransactions ? 3 : null).export();
            application.run("BEGIN");
            outrank(application);
            importing = deadlockWithAnImport(application);
            application.run("COMMIT");
        }

        importing.join().succeeded().says("A deadlock", "attempt 2 of 6");
        sync.assertSame();
    }

    @Test
    void aFirstRuleAndTheRemovalOfTheLastReachRowsThatDidNotChange() {
        source.run("CREATE TABLE person (id int PRIMARY KEY, name varchar(9)); INSERT INTO person VALUES (1, 'Ada')");
        sync.ferry();
        target.run("ALTER TABLE person ADD full_name varchar(9)");

        sync.importer("tables.person.columns.name", "full_name").importRuns();
        assertThat(target.rows("SELECT full_name FROM person")).containsExactly("Ada");
        sync.importRuns().says("Up to date");

        target.run("UPDATE person SET name = NULL");
        sync.importer("tables.person.columns.name", null).importRuns();
        assertThat(target.rows("SELECT name FROM person")).containsExactly("Ada");

        target.run("UPDATE person SET name = NULL");
        sync.importer("tables.person.keep", "id > 5").importRuns();
        assertThat(target.rows("SELECT name FROM person")).containsExactly("Ada");
    }
}
