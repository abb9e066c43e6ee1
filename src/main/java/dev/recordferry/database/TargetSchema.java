package dev.recordferry.database;

import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.AppliedObject;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.runtime.Report;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the definitions of a target's tables, and creates or alters them to match the source's. */
public interface TargetSchema {
    /**
     * What the target's definitions should become.
     *
     * @param source the source's definitions as of the newest pending run, as {@link
     *     dev.recordferry.database.convert.SchemaTranslation} gives them
     * @param create the source's tables that the target lacks
     * @param follow the last applied definition of each table that the importer created and that has changed since.
     *     What that has and the source's no longer has is dropped; what others added stays.
     * @param bulkRows the number of rows for those of {@code create} that may be loaded as shadow tables and renamed at
     *     the commit
     * @param dryRun whether the transaction will be rolled back, so that nothing may be changed outside it
     * @param jobs how many connections may work at once
     * @param appliedObjects the schema objects that the importer maintains. They follow {@link Catalog#objects} of
     *     {@code source}, unless that is null.
     * @param departed the tables that the importer created and that the source no longer exports
     * @param drop the tables that the importer created after the run that it goes back to. {@link #prepare} drops them,
     *     and the foreign keys that refer to them.
     */
    record Change(
            Catalog source,
            Set<TableName> create,
            List<Table> follow,
            Map<TableName, Long> bulkRows,
            boolean dryRun,
            int jobs,
            List<AppliedObject> appliedObjects,
            Set<TableName> departed,
            Set<TableName> drop) {}

    /** The {@link Engine#id}. */
    String engine();

    /** Whether DDL shares the rows' transaction. If not, {@link #prepare} commits. */
    default boolean transactional() {
        return true;
    }

    /**
     * Whether {@link Change#follow} must list every table that the importer created, so that DDL that a crash
     * interrupted is completed.
     */
    default boolean altersAllTables() {
        return false;
    }

    /**
     * Whether a table that the importer created from this definition must be altered though the source's is unchanged.
     */
    default boolean needsRepair(Table applied) {
        return false;
    }

    /** Whether an existing type has to change, which may leave it unfinished until {@link #complete}. */
    default boolean altersTypes(Change change) {
        return false;
    }

    /** Every table of the target except partitions, as this transaction sees it. */
    List<Table> tables();

    /** Of the tables that a crash of the server empties, those that are empty. */
    default Set<TableName> emptyUnloggedTables() {
        return Set.of();
    }

    /** The tables that a crash of the server empties wholly or in part, if it may have crashed since then. */
    default Set<TableName> unloggedTablesIfCrashedSince(Instant time) {
        return Set.of();
    }

    /** The same instance at each call. */
    default TargetObjects objects() {
        return new TargetObjects() {};
    }

    /** What a source's table or sequence is called here, whether or not it exists. */
    TableName nameFor(TableName source, String sourceEngine);

    /** A name as the server prints it in a definition. */
    default String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** Throws, naming the setting, if the server cannot compile one of {@link TableMapping#fills}. */
    default void checkFills(TableMapping mapping) {}

    /** For a source of another engine. */
    DdlTranslator translator();

    /** Has {@link #prepare} take this step once the extensions exist, before it creates or alters a table. */
    default void beforeTables(Runnable step) {}

    /**
     * Runs the DDL that must precede the rows: it creates types, sequences, tables and columns, and drops outdated
     * constraints. Safe to repeat after a crash. It reports what it changes or cannot create.
     *
     * @return false if this is a dry run that cannot go on to the rows, because they need DDL that it may not run
     */
    boolean prepare(Change change, Report report);

    /**
     * Runs the DDL that is best done after the rows: keys, indexes, constraints and NOT NULL. A foreign key whose
     * parent the target lacks is skipped and reported.
     *
     * @throws ViolationsException if rows violate a constraint that it adds
     */
    void complete(Change change, Report report);

    /** Where rows will come in several transactions: gives new tables their constraints first, if {@link #prepare} has not. */
    default void completeEarly(Change change) {}
}
