package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.objects.ObjectDdl;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * DDL that must run after the rows, and would commit them early. It is stored in their transaction and run after the
 * commit, or else by the next import.
 */
public final class PostCommitDdl {
    private static final String TABLE = "recordferry_unfinished";
    /** The errors of a statement that had already run before a crash: a name is taken, or no longer exists. */
    private static final Set<Integer> DONE_ALREADY = Set.of(1005, 1022, 1050, 1061, 1068, 1091, 1146, 1826, 3822);

    /** @param running whether it was started and its end was never recorded */
    private record Step(int number, String statement, boolean running) {}

    private final Connections connections;
    private final Sql sql;
    private final String importer;
    private final Report report;
    private final List<String> queued = new ArrayList<>();

    public PostCommitDdl(Connections connections, Sql sql, String importer, Report report) {
        this.report = report;
        this.connections = connections;
        this.sql = sql;
        this.importer = importer;
    }

    void add(String statement) {
        queued.add(statement);
    }

    public void discard() {
        queued.clear();
    }

    /** Commits the transaction with the queued statements, and then runs them. Returns whether there were any. */
    public boolean commit() {
        if (queued.isEmpty()) {
            sql.commit();
            return false;
        }
        String create = "CREATE TABLE IF NOT EXISTS " + TABLE
                + " (importer varchar(200), step int, statement longtext NOT NULL, running boolean NOT NULL,"
                + " PRIMARY KEY (importer, step))";
        LedgerTables.createOutsideTransaction(connections, List.of(create));
        for (int step = 0; step < queued.size(); step++) {
            sql.run("INSERT INTO " + TABLE + " VALUES (?, ?, ?, FALSE)", importer, step, queued.get(step));
        }
        queued.clear();
        sql.commit();
        run();
        return true;
    }

    /** Whether an import that crashed after its commit has left statements to run. */
    public boolean hasPending() {
        return hasPending(sql, importer);
    }

    public static boolean hasPending(Sql sql, String importer) {
        return LedgerTables.exists(sql, TABLE)
                && sql.exists("SELECT 1 FROM " + TABLE + " WHERE importer = ?", importer);
    }

    public void run() {
        List<Step> steps = sql.list(
                "SELECT step, statement, running FROM " + TABLE + " WHERE importer = ? ORDER BY step",
                row -> new Step(row.getInt(1), row.getString(2), row.getBoolean(3)),
                importer);
        for (Step step : steps) {
            if (ObjectDdl.isDeferred(step.statement())) {
                new ObjectDdl(sql).runDeferred(step.statement(), report);
                updateStep(step, "DELETE FROM " + TABLE);
                continue;
            }
            updateStep(step, "UPDATE " + TABLE + " SET running = TRUE");
            Optional<Sql.Failed> failed = sql.tryInAutoCommit(step.statement())
                    .filter(failure -> !(step.running()
                            && DONE_ALREADY.contains(failure.reason().getErrorCode())));
            if (failed.isPresent()) {
                updateStep(step, "UPDATE " + TABLE + " SET running = FALSE");
                throw new FerryException(
                        Problem.of("The rows are committed, but a statement that must follow them failed")
                                .where("on " + connections.describe())
                                .details(Connections.serverMessage(failed.get().reason()) + "\n  " + step.statement())
                                .remedy("Remove the cause and import again, or delete that statement from " + TABLE
                                        + " to skip it."),
                        failed.get());
            }
            updateStep(step, "DELETE FROM " + TABLE);
        }
    }

    private void updateStep(Step step, String change) {
        sql.run(change + " WHERE importer = ? AND step = ?", importer, step.number());
        sql.commit();
    }
}
