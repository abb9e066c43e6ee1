package dev.recordferry.database;

import dev.recordferry.model.TableName;
import java.util.List;

/**
 * A database that one importer holds. Everything done through its parts belongs to one transaction, until {@link
 * #commit} or {@link #rollback} begins the next. Only definitions may take effect sooner, where the engine has it so.
 *
 * <p>An import goes: {@link TargetSchema#prepare}, {@link RowWriter#stage} many times, {@link RowWriter#apply}, {@link
 * TargetSchema#complete}, {@link Sequences}, {@link Ledger#write}, {@link #commit}.
 */
public interface Target extends AutoCloseable {
    /**
     * For an engine that cannot switch triggers off, or cannot roll back every table. To be called before any row is staged.
     *
     * @param fireTriggers whether a write that fires triggers goes ahead, and does not fail
     * @param dryRun whether the transaction will be rolled back
     */
    default void configure(boolean fireTriggers, boolean dryRun) {}

    /** If not, rows take effect as {@link RowWriter#apply} writes them, and only the ledger waits for the commit. */
    default boolean atomic() {
        return true;
    }

    /** Whether rows may have been written that no rollback takes back. */
    default boolean wroteRows() {
        return false;
    }

    /**
     * To be called before the first change. An engine that has to write in order to keep rivals out does so only now, on a
     * target that has no ledger for this importer: it may be the wrong database. So the ledger must then be read again.
     */
    default void takeOn() {}

    /** Whether an import was cut short after its commit, so that the tables are not yet as the ledger says. */
    default boolean awaitsRecovery() {
        return false;
    }

    /**
     * Completes or removes what an interrupted import has left. Opening a target does not, since it may be the wrong
     * database, or the command one that changes nothing.
     */
    default void recover() {}

    Ledger ledger();

    TargetSchema definitions();

    RowWriter writer();

    Sequences sequences();

    /**
     * Fails, with the SQL that mends it, unless the importer's user may keep its ledger and write to these tables.
     *
     * @param creating whether it also has to create tables
     */
    default void requirePrivileges(List<TableName> tables, boolean creating) {}

    void commit();

    /** Also forgets what was staged. */
    void rollback();

    /** Rolls back what was not committed, and lets the next importer in. */
    @Override
    void close();
}
