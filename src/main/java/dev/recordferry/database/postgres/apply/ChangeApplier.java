package dev.recordferry.database.postgres.apply;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.KeepRules;
import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.keep.OwnRows;
import dev.recordferry.database.postgres.catalog.ForeignKeyConstraint;
import dev.recordferry.database.postgres.catalog.PostgresViolations;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Applies all staged rows. A plain write is tried first, since it nearly always works. Only when the server rejects it
 * are unique swaps resolved, conflicting rows of the target removed, or the violations looked for.
 */
final class ChangeApplier {

    private final TargetTables tables;
    private final TriggerSuspension triggers;
    private final WriteCounts totals;
    private final boolean sourceWins;
    private final Report report;
    private final PostgresViolations violations;
    private final ForeignKeySuspension suspension;
    private final OrphanedRows orphanedRows;
    private final NotValidChecks notValidChecks;
    private final CascadedDeletes cascades;
    private final UniqueSwapResolver swapResolver;

    ChangeApplier(
            TargetTables tables,
            TriggerSuspension triggers,
            WriteCounts totals,
            boolean sourceWins,
            SourceOrphans orphans,
            Report report) {
        this.tables = tables;
        this.triggers = triggers;
        this.totals = totals;
        this.sourceWins = sourceWins;
        this.report = report;
        this.violations = new PostgresViolations(tables.sql());
        this.suspension = new ForeignKeySuspension(tables, orphans, report);
        this.orphanedRows = new OrphanedRows(tables, orphans);
        this.notValidChecks = new NotValidChecks(tables);
        this.cascades = new CascadedDeletes(tables);
        this.swapResolver = new UniqueSwapResolver(tables, suspension);
    }

    /** Takes, for each table whose partitions changed, the temporary table with the rows to insert again. */
    void run(Map<TableName, String> repartitioned, @Nullable KeepRules keepRules, @Nullable BulkLoad bulkLoad) {
        Map<TableName, Set<String>> nulledColumns = new HashMap<>();
        tables.stages().forEach(stage -> nulledColumns.put(stage.name(), stage.convert(violations)));
        Set<TableName> affected = disableTriggers(repartitioned.keySet());
        repartitioned.forEach(this::reinsertRepartitioned);
        tables.stages().forEach(this::resolveEqualKeys);
        PostgresKeepDialect ownRows = new PostgresKeepDialect(tables, triggers, suspension, report);
        if (keepRules != null) {
            OwnRows.protect(tables.sql(), ownRows, keepRules, report);
        }
        List<StagingTable> withKeep = tables.stages().stream()
                .filter(stage -> stage.destination().keep() != null && affected.contains(stage.name()))
                .toList();
        KeptRows kept = new KeptRows(tables.sql(), withKeep);
        kept.excludeKeptRows(totals);
        ownRows.stillDropped().forEach(suspension::drop);
        new MissingParents(tables).replace(totals);
        tables.withUpserts().forEach(StagingTable::fill);
        // Where orphans can only make the plain write fail, they are not looked for before it has.
        Set<ForeignKeyConstraint> checkedByWrite = bulkLoad != null || violations.any()
                ? Set.of()
                : tables.foreignKeys().stream().filter(suspension::onlyChecks).collect(toSet());
        admitOrphansOfDeletes(not(checkedByWrite::contains));
        if (violations.any()) {
            admitInvalidRows();
        } else {
            suspension.dropWhereValuesMove();
            tables.withUpserts().forEach(swapResolver::reinsertChangedIdentities);
        }
        CascadeIndexes cascadeIndexes = new CascadeIndexes(tables);
        cascadeIndexes.create();
        Optional<Sql.Failed> failed = violations.any() || (bulkLoad != null && writeInBulk(bulkLoad, affected))
                ? Optional.empty()
                : write(affected, checkedByWrite);
        if (failed.isPresent() || violations.any()) {
            new ViolationFinder(tables, cascades, violations, nulledColumns).find(sourceWins);
            violations.throwIfAny(failed.orElse(null));
            throw new ViolationsException(
                    List.of(ViolationFinder.fromServerMessage(failed.orElseThrow())), failed.get());
        }
        suspension.end(totals, violations);
        List<String> restored = notValidChecks.restore();
        if (!restored.isEmpty()) {
            report.line("The source has rows that violate the NOT VALID " + Wording.list(restored)
                    + ", which had to be dropped and added back. Readers of those rows' tables wait until the commit.");
        }
        kept.requireUntouched(violations);
        violations.throwIfAny();
        cascades.drop();
        cascadeIndexes.drop(report);
        ownRows.dropWorkTables();
    }

    /** Returns the tables that may be written, directly or by a cascade. */
    private Set<TableName> disableTriggers(Set<TableName> more) {
        Set<TableName> written = new HashSet<>(more);
        tables.stages().stream()
                .filter(stage ->
                        stage.writes() || !stage.destination().missingParents().isEmpty())
                .forEach(stage -> written.add(stage.name()));
        Set<TableName> affected = sourceWins
                ? tables.graph().withDescendants(written)
                : tables.graph().withCascades(written);
        triggers.disable(tables, affected, report);

        return affected;
    }

    /** Rows that the run deletes may no longer have a partition, so they are left out. */
    private void reinsertRepartitioned(TableName table, String rows) {
        Sql onTable = tables.sql().about(table);
        tables.stage(table).ifPresent(stage -> {
            String guard = stage.destination().keep() == null
                    ? ""
                    : " AND t.ctid NOT IN (SELECT ctid FROM " + rows + " " + Sql.quote(table.name()) + " WHERE ("
                            + stage.destination().keep() + "\n))";
            String deleted = stage.clearing() ? "true" : stage.deleted("t");
            totals.deleted(table, onTable.run("DELETE FROM " + rows + " t WHERE " + deleted + guard));
        });
        String notGenerated =
                "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''";
        String columns = Sql.quote(onTable.texts(notGenerated, Sql.quote(table)));
        String insert = "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s";
        onTable.tryStatement(insert.formatted(Sql.quote(table), columns, rows)).ifPresent(failed -> {
            Problem problem = Problem.of("The source has dropped a partition")
                    .where("of " + table + " in which the target has rows of its own")
                    .details(Connections.serverMessage(failed.reason()));
            throw new FerryException(problem.remedy("Delete them, or run `import --resync`."), failed);
        });
        onTable.run("DROP TABLE " + rows);
    }

    /** Keys whose text differs at the source, such as 1.5 and 1.50, may be equal in the target. */
    private void resolveEqualKeys(StagingTable stage) {
        TableMapping destination = stage.destination();
        if (!stage.hasUpserts()
                || stage.key().isEmpty()
                || (destination.keyColumns().stream().allMatch(Column::hasCanonicalText)
                        && destination.source().key().stream().allMatch(destination::sameType))) {
            return;
        }
        if (stage.hasDeletes()) {
            stage.run("DELETE FROM " + stage.deletes() + " d WHERE " + stage.upserted("d"));
        }
        Reason reason = new Reason(Kind.DUPLICATE, stage.name(), stage.key(), "its key");
        violations.find(reason, stage.key(), PostgresViolations.duplicates(stage.upserts(), stage.key()));
    }

    private boolean writeInBulk(BulkLoad bulkLoad, Set<TableName> affected) {
        WriteCounts done = new WriteCounts();
        boolean written = bulkLoad.tryAround(() -> runStatements(affected, List.of(), done), report);
        if (written) {
            done.counts().forEach(totals::add);
        }
        return written;
    }

    private void runStatements(Set<TableName> affected, List<BulkKeyCheck> bulkChecks, WriteCounts done) {
        new ApplyStatements(tables, cascades, bulkChecks).run(affected, done);
        tables.sql().run("SET CONSTRAINTS ALL IMMEDIATE");
    }

    /** Returns the last attempt's failure, if no attempt succeeded. */
    private Optional<Sql.Failed> write(Set<TableName> affected, Set<ForeignKeyConstraint> mayHaveOrphans) {
        Optional<Sql.Failed> failed = firstAttempt(affected);
        if (failed.isPresent() && admitOrphansOfDeletes(mayHaveOrphans::contains)) {
            failed = attempt(affected, () -> {});
        }
        if (failed.isEmpty()) {
            return failed;
        }
        if (sourceWins) {
            cascades.findWithDisplaced();
        }
        if (admitInvalidRows() && attempt(affected, () -> {}).isEmpty()) {
            return Optional.empty();
        }
        swapResolver.chooseStrategies();
        failed = attempt(affected, swapResolver::park);
        while (failed.isPresent() && swapResolver.escalate(failed.get())) {
            failed = attempt(affected, swapResolver::park);
        }
        return failed;
    }

    /** A bulk check can only let rows pass. Whether a foreign key is really violated is left to the server. */
    private Optional<Sql.Failed> firstAttempt(Set<TableName> affected) {
        Optional<Sql.Failed> failed = attempt(affected, BulkKeyCheck.plan(tables), () -> {});
        return failed.filter(BulkKeyCheck::didNotPass).isPresent() ? attempt(affected, () -> {}) : failed;
    }

    /** Drops those of these keys under which the source has kept a deleted row's children. Returns whether there were any. */
    private boolean admitOrphansOfDeletes(Predicate<ForeignKeyConstraint> among) {
        List<ForeignKeyConstraint> violated = orphanedRows.byDeletes(among);
        violated.forEach(suspension::dropForOrphans);
        return !violated.isEmpty();
    }

    /** Drops the constraints that the source's own rows violate, and returns whether there were any. */
    private boolean admitInvalidRows() {
        boolean any = notValidChecks.drop();
        for (ForeignKeyConstraint constraint : orphanedRows.byUpserts()) {
            // Rows of the target's own must not be orphaned meanwhile.
            boolean ownChildren = orphanedRows.losesParents(constraint);
            if (ownChildren && !constraint.key().onDelete().restricts()) {
                suspension.drop(constraint);
                any = true;
            } else if (!ownChildren || sourceWins) {
                suspension.dropForOrphans(constraint);
                any = true;
            }
        }
        return any;
    }

    private Optional<Sql.Failed> attempt(Set<TableName> affected, Runnable first) {
        return attempt(affected, List.of(), first);
    }

    private Optional<Sql.Failed> attempt(Set<TableName> affected, List<BulkKeyCheck> bulkChecks, Runnable first) {
        WriteCounts done = new WriteCounts();
        Optional<Sql.Failed> failed = tables.sql().tryWithSavepoint(() -> {
            first.run();
            runStatements(affected, bulkChecks, done);
        });
        if (failed.isEmpty()) {
            done.counts().forEach(totals::add);
        } else if (!Strings.CS.startsWithAny(failed.get().state(), "22", "23")) {
            // Neither a data exception nor an integrity constraint violation.
            throw failed.get();
        }
        return failed;
    }
}
