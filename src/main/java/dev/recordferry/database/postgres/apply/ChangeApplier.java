package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Violation;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.Column;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Applies all that is staged. The plain way is tried first, since it nearly always works. Only when the server objects
 * are unique values untangled, the target's own rows removed, or the blockers sought.
 */
final class ChangeApplier {
    private static final Set<String> CONFLICTS = Set.of("23505", "23P01");

    private final Sql sql;
    private final TargetTables graph;
    private final TriggerSuspension guards;
    private final WriteCounts tally;
    private final boolean sourceWins;
    private final Report report;
    private final ViolationCollector blockers;
    private final ForeignKeySuspension lastResort;
    private final CascadedDeletes fallout;
    private final UniqueSwapResolver untangling;

    ChangeApplier(
            Sql sql,
            Map<TableName, StagingTable> stages,
            TriggerSuspension guards,
            WriteCounts tally,
            boolean sourceWins,
            Report report) {
        this.sql = sql;
        this.graph = new TargetTables(sql, stages);
        this.guards = guards;
        this.tally = tally;
        this.sourceWins = sourceWins;
        this.report = report;
        this.blockers = new ViolationCollector(sql);
        this.lastResort = new ForeignKeySuspension(sql, graph, report);
        this.fallout = new CascadedDeletes(sql, graph);
        this.untangling = new UniqueSwapResolver(sql, graph, lastResort);
    }

    /** @param homeless for a table whose partitions changed, the temporary table with the rows that are to be put back */
    void run(Map<TableName, String> homeless) {
        Map<TableName, Set<String>> spoiled = new HashMap<>();
        graph.stages().forEach(stage -> spoiled.put(stage.name(), stage.convert(blockers)));
        Set<TableName> reach = holdOffTriggers(homeless.keySet());
        homeless.forEach(this::putBack);
        graph.stages().forEach(this::settleEqualKeys);
        KeptRows kept = new KeptRows(
                sql,
                graph.stages().stream()
                        .filter(stage -> reach.contains(stage.name()))
                        .toList());
        kept.setApart(tally);
        new MissingParents(sql, graph).replace(tally);
        if (!blockers.any()) {
            lastResort.freeMovingValues();
            graph.upserting().forEach(untangling::reinsertChangedIdentities);
        }
        Optional<Sql.Failed> failed = blockers.any() ? Optional.empty() : write(reach);
        if (failed.isPresent() || blockers.any()) {
            new ViolationFinder(sql, graph, fallout, blockers, spoiled).find(sourceWins);
            blockers.throwIfAny(failed.orElse(null));
            throw new ViolationsException(List.of(ViolationFinder.asTheServerSaid(failed.orElseThrow())), failed.get());
        }
        lastResort.end(tally, blockers);
        kept.requireUntouched(blockers);
        blockers.throwIfAny(null);
        fallout.drop();
    }

    /** Returns the tables that may be written, directly or by the target's own rules. */
    private Set<TableName> holdOffTriggers(Set<TableName> more) {
        Set<TableName> written = new HashSet<>(more);
        graph.stages().stream()
                .filter(stage ->
                        stage.writes() || !stage.destination().missingParents().isEmpty())
                .forEach(stage -> written.add(stage.name()));
        Set<TableName> reach = graph.below(written, key -> sourceWins || key.writes());
        guards.holdOff(
                graph.relations()
                        .withPartitions(
                                reach.stream().map(graph.relations()::get).toList()),
                report);

        return reach;
    }

    /** Rows that the run deletes may have no partition any more, so they are not put back only to be deleted. */
    private void putBack(TableName table, String rows) {
        graph.stage(table).ifPresent(stage -> {
            String guard = stage.destination().keep() == null
                    ? ""
                    : " AND t.ctid NOT IN (SELECT ctid FROM " + rows + " " + Sql.quote(table.name()) + " WHERE ("
                            + stage.destination().keep() + "\n))";
            String deleted = stage.clearing() ? "true" : stage.deleted("t");
            tally.deleted(table, sql.run("DELETE FROM " + rows + " t WHERE " + deleted + guard));
        });
        String columns = Sql.quote(sql.texts(
                "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''",
                Sql.quote(table)));
        sql.tryStatement("INSERT INTO " + Sql.quote(table) + " (" + columns + ") OVERRIDING SYSTEM VALUE SELECT "
                        + columns + " FROM " + rows)
                .ifPresent(failed -> {
                    throw new FerryException(
                            "The source has dropped a partition of " + table
                                    + " in which the target has rows of its own (" + Connections.said(failed.reason())
                                    + "). Delete them, or run `import --resync`.",
                            failed);
                });
        sql.run("DROP TABLE " + rows);
    }

    /** Keys that the source spells differently, such as 1.5 and 1.50, may be one key here. */
    private void settleEqualKeys(StagingTable stage) {
        TableMapping destination = stage.destination();
        if (!stage.hasUpserts()
                || stage.key().isEmpty()
                || (destination.keyColumns().stream().allMatch(Column::spelledOneWay)
                        && destination.source().key().stream().allMatch(destination::sameType))) {
            return;
        }
        if (stage.hasDeletes()) {
            sql.run("DELETE FROM " + stage.deletes() + " d WHERE " + stage.upserted("d"));
        }
        blockers.require(Violation.Kind.DUPLICATE, stage.name(), stage.key(), "its key", stage.key(), """
                SELECT * FROM %1$s WHERE (%2$s) IN (SELECT %2$s FROM %1$s GROUP BY %2$s HAVING count(*) > 1)""".formatted(
                        stage.upserts(), Sql.quote(stage.key())));
    }

    /** Returns the objection that nothing could overcome, if there is one. */
    private Optional<Sql.Failed> write(Set<TableName> reach) {
        Optional<Sql.Failed> failed = attempt(reach, () -> {});
        if (failed.isEmpty()) {
            return failed;
        }
        if (sourceWins) {
            fallout.find();
        }
        untangling.reinsertWhereHarmless();
        failed = attempt(reach, untangling::park);
        while (failed.isPresent()
                && untangling.escalate(
                        failed.get(), CONFLICTS.contains(failed.get().state()))) {
            failed = attempt(reach, untangling::park);
        }
        return failed;
    }

    private Optional<Sql.Failed> attempt(Set<TableName> reach, Runnable first) {
        WriteCounts done = new WriteCounts();
        Optional<Sql.Failed> failed = sql.tryWithSavepoint(() -> {
            first.run();
            new ApplyStatements(sql, graph, fallout).run(reach, done);
            sql.run("SET CONSTRAINTS ALL IMMEDIATE");
        });
        if (failed.isEmpty()) {
            done.counts().forEach(tally::add);
        } else if (!failed.get().state().startsWith("23")
                && !failed.get().state().startsWith("22")) {
            throw failed.get();
        }
        return failed;
    }
}
