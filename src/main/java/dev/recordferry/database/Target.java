package dev.recordferry.database;

import dev.recordferry.database.script.ScriptRunner;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.List;

/**
 * A database that one importer has locked. Everything done through its parts belongs to one transaction, until {@link
 * #commit} or {@link #rollback} begins the next. Only DDL may take effect sooner, on engines where it commits.
 *
 * <p>An import calls {@link TargetSchema#prepare}, {@link RowWriter#stage} many times, {@link RowWriter#apply}, {@link
 * TargetSchema#complete}, {@link Sequences}, {@link Ledger#write} and {@link #commit}.
 */
public interface Target extends AutoCloseable {
    /**
     * Announces that rows will be written: call it once, before any is staged. The arguments matter to an engine that
     * cannot disable triggers, or cannot roll back every table.
     *
     * @param fireTriggers whether a write that fires triggers is allowed
     * @param dryRun whether the transaction will be rolled back
     */
    default void configure(boolean fireTriggers, boolean dryRun) {}

    /**
     * Whether rows are written in the transaction. If not, they take effect as {@link RowWriter#apply} writes them, and
     * only the ledger waits for the commit.
     */
    default boolean atomic() {
        return true;
    }

    /** Whether rows may have been written that a rollback cannot undo. */
    default boolean wroteRows() {
        return false;
    }

    /**
     * Call it before the first change. An engine whose lock needs a write takes it only now if the target has no ledger
     * for this importer, since it may be the wrong database. So the ledger must then be read again.
     */
    default void lockForWriting() {}

    /** Whether an import was interrupted after its commit, so that the tables do not yet match the ledger. */
    default boolean needsRecovery() {
        return false;
    }

    /**
     * Completes or removes what an interrupted import has left. Opening a target does not, since it may be the wrong
     * database, or the command may be read-only.
     */
    default void recover() {}

    Ledger ledger();

    /** Uses the target's connection, so use it only between transactions, and do not close it. */
    Ledger.RunTable runTable();

    TargetSchema schema();

    RowWriter writer();

    Sequences sequences();

    /** Only where the engine has a {@link Engine#scriptDialect}. */
    default ScriptRunner scripts(Report report) {
        throw new UnsupportedOperationException("This engine runs no SQL files");
    }

    /**
     * Fails, with the GRANT statements that fix it, unless the importer's user may write its ledger and these tables.
     *
     * @param creating whether it also has to create tables
     */
    default void requirePrivileges(List<TableName> tables, boolean creating) {}

    void commit();

    /** Also discards what was staged. */
    void rollback();

    /** May be called from any thread once the import has failed or was told to stop. Aborts long work, where the engine can. */
    default void cancel() {}

    /** Rolls back what was not committed, and releases the importer's lock. */
    @Override
    void close();
}
