package dev.recordferry.database;

import dev.recordferry.model.Catalog;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The definitions of a target's tables: reading them, and making them follow the source's. */
public interface TargetSchema {
    /**
     * What the target's definitions should become.
     *
     * @param source the source's definitions as of the newest pending run, as {@link dev.recordferry.database.convert.SchemaTranslation} gives them
     * @param create the source's tables that the target lacks
     * @param follow tables that the importer created earlier and whose definition has changed, each as it last
     *     applied it. What that has and the source's no longer has is dropped; what others added stays.
     * @param bulkRows for those of {@code create} that may be loaded aside and shown at the commit, how many rows come
     * @param dryRun whether the transaction will be rolled back, so that nothing may be changed outside it
     * @param jobs how many connections may work at once
     */
    record Change(
            Catalog source,
            Set<TableName> create,
            List<Table> follow,
            Map<TableName, Long> bulkRows,
            boolean dryRun,
            int jobs) {}

    /** The engine's name, as in {@link Catalog#engine}. */
    String engine();

    /** Whether changes of definition share the rows' transaction. If not, {@link #prepare} commits. */
    default boolean transactional() {
        return true;
    }

    /** Whether {@link Change#follow} is to have every table that the importer created, so that what a crash left undone is made up for. */
    default boolean followsAll() {
        return false;
    }

    /** Whether a table that the importer created from this definition must be followed though the source's is unchanged. */
    default boolean needsRepair(Table applied) {
        return false;
    }

    /** Every table of the target but partitions, as it stands in this transaction. */
    List<Table> tables();

    /** What a source's table or sequence is called here, whether or not it exists. */
    TableName nameFor(TableName source, String sourceEngine);

    /** For a source of another engine. */
    DdlTranslator translator();

    /**
     * Does what must precede the rows: types, sequences, tables and columns are made, and constraints that are
     * outdated are dropped. Safe to repeat after a crash. What it changes or cannot create is told to the report.
     *
     * @return false if this is a dry run that cannot go on to the rows, because they need what it may not change
     */
    boolean prepare(Change change, Report report);

    /**
     * Does what is best done after the rows: keys, indexes, constraints and NOT NULL. A foreign key whose parent the
     * target lacks is left out, and told to the report.
     *
     * @throws ViolationsException if rows break a constraint that it adds
     */
    void complete(Change change, Report report);

    /** Where rows will come in several transactions: gives new tables their constraints first, if {@link #prepare} has not. */
    default void completeEarly(Change change) {}
}
