package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.model.FerryException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * DDL that has to follow the rows, and would commit them early. It is written down in their transaction and run after
 * the commit, or else by the next import.
 */
public final class PostCommitDdl {
    private static final String TABLE = "recordferry_unfinished";
    /** What the server says to a statement that ran just before a crash: a name is taken, or is gone. */
    private static final Set<Integer> DONE_ALREADY = Set.of(1005, 1022, 1050, 1061, 1068, 1091, 1146, 1826, 3822);

    /** @param running whether it was begun, and never seen to end */
    private record Step(int number, String statement, boolean running) {}

    private final Connections connections;
    private final Sql sql;
    private final String importer;
    private final List<String> planned = new ArrayList<>();

    public PostCommitDdl(Connections connections, Sql sql, String importer) {
        this.connections = connections;
        this.sql = sql;
        this.importer = importer;
    }

    void add(String statement) {
        planned.add(statement);
    }

    public void forget() {
        planned.clear();
    }

    /** Commits the transaction with what is planned, and then does that. Returns whether there was any. */
    public boolean commit() {
        if (planned.isEmpty()) {
            sql.commit();
            return false;
        }
        LedgerTables.createAside(
                connections,
                List.of("CREATE TABLE IF NOT EXISTS " + TABLE
                        + " (importer varchar(200), step int, statement longtext NOT NULL, running boolean NOT NULL,"
                        + " PRIMARY KEY (importer, step))"));
        for (int step = 0; step < planned.size(); step++) {
            sql.run("INSERT INTO " + TABLE + " VALUES (?, ?, ?, FALSE)", importer, step, planned.get(step));
        }
        planned.clear();
        sql.commit();
        run();
        return true;
    }

    /** Whether an import that died after its commit has left any. */
    public boolean anyLeft() {
        return LedgerTables.exists(sql, TABLE)
                && sql.exists("SELECT 1 FROM " + TABLE + " WHERE importer = ?", importer);
    }

    /** Runs the statements that are written down. */
    public void run() {
        List<Step> steps = sql.list(
                "SELECT step, statement, running FROM " + TABLE + " WHERE importer = ? ORDER BY step",
                row -> new Step(row.getInt(1), row.getString(2), row.getBoolean(3)),
                importer);
        for (Step step : steps) {
            record(step, "UPDATE " + TABLE + " SET running = TRUE");
            Optional<Sql.Failed> failed = sql.tryInAutoCommit(step.statement())
                    .filter(refusal -> !(step.running()
                            && DONE_ALREADY.contains(refusal.reason().getErrorCode())));
            if (failed.isPresent()) {
                record(step, "UPDATE " + TABLE + " SET running = FALSE");
                throw new FerryException(
                        "The rows are committed, but a statement that must follow them failed on "
                                + connections.describe() + ": "
                                + Connections.said(failed.get().reason()) + "\n  " + step.statement()
                                + "\nRemove the cause and import again, or delete that statement from " + TABLE
                                + " to do without it.",
                        failed.get());
            }
            record(step, "DELETE FROM " + TABLE);
        }
    }

    private void record(Step step, String change) {
        sql.run(change + " WHERE importer = ? AND step = ?", importer, step.number());
        sql.commit();
    }
}
