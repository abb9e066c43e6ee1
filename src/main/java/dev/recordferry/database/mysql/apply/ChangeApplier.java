package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.database.mysql.ddl.DeferredChanges;
import dev.recordferry.database.mysql.ddl.ImportSession;
import dev.recordferry.database.mysql.ddl.TempTables.TempTable;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Applies all staged rows, with the server's foreign key checks off. It goes on after a violation, to report all. */
final class ChangeApplier {
    private final ImportSession session;
    private final Collection<StagingTable> stages;
    private final MySqlViolations violations;
    private final WriteCounts totals;
    private final ApplyStatements statements;
    private final CascadedDeletes cascades;
    private final UniqueSwapResolver swapResolver;

    ChangeApplier(ImportSession session, Map<TableName, StagingTable> stages, WriteCounts totals, boolean sourceWins) {
        this.session = session;
        this.stages = stages.values();
        this.violations = session.violations();
        this.totals = totals;
        this.statements = new ApplyStatements(session, new ArrayDeque<>());
        this.cascades = new CascadedDeletes(statements, stages, totals, sourceWins);
        this.swapResolver = new UniqueSwapResolver(session, statements, totals, sourceWins);
    }

    void run() {
        forEachTable(this::excludeKeptRows);
        forEachTable(this::resolveEqualKeys);
        forEachTable(this::delete);
        forEachTable(this::deleteDuplicates);
        cascades.cascadeEarly();
        cascades.replaceMissingParents();
        Set<TableName> unwritten = new HashSet<>();
        forEachTable(stage -> {
            if (stage.upserts().isPresent() && !upsert(stage)) {
                unwritten.add(stage.name());
            }
        });
        cascades.finish(unwritten);
        violations.throwIfAny();
    }

    private void forEachTable(Consumer<StagingTable> step) {
        for (StagingTable stage : stages) {
            FerryException.concerning("for the table " + stage.name(), () -> {
                step.accept(stage);
                return stage;
            });
        }
    }

    private void excludeKeptRows(StagingTable stage) {
        if (stage.destination().keep() == null) {
            return;
        }
        TargetTable target = stage.target();
        if (!stage.key().isEmpty()) {
            Stream.concat(stage.deletes().stream(), stage.upserts().stream())
                    .map(temp -> "DELETE " + temp.name() + " FROM " + stage.joined(temp) + " WHERE " + stage.kept())
                    .forEach(delete -> totals.kept(target.name(), session.sql().run(delete)));
            return;
        }
        // Without a key, a source row that meets the condition is never deleted, so each run would add a copy.
        stage.upserts().ifPresent(temp -> totals.kept(target.name(), swapResolver.excludeRowsMeetingKeep(stage)));
    }

    /**
     * A key that changes only in letter case arrives as a delete and an upsert, and is applied as an update. Without
     * the delete it is a second row, and so a duplicate.
     */
    private void resolveEqualKeys(StagingTable stage) {
        List<String> key = stage.key();
        if (key.isEmpty() || stage.upserts().isEmpty()) {
            return;
        }
        TempTable upserts = stage.upserts().get();
        List<String> staged = stage.fields(key);
        if (stage.mayMergeKeys()) {
            Reason reason = new Reason(Kind.DUPLICATE, stage.name(), key, "its key");
            if (!violations.findDuplicates(reason, stage.keyColumns(), staged, staged, upserts.name())) {
                String differs = " WHERE NOT " + identicalKey(stage, upserts);
                String undeleted = stage.deletes()
                        .map(deletes -> " LEFT JOIN " + deletes.name() + " ON " + stage.sameKey(deletes) + " AND "
                                + identicalKey(stage, deletes) + differs + " AND "
                                + RowConditions.unmatched(deletes.fields(0, 1)))
                        .orElse(differs);
                violations.find(reason, stage.keyColumns(), staged, stage.joinedUpserts() + undeleted);
            }
        }
        stage.deletes().ifPresent(deletes -> session.temps().deleteMatching(deletes, upserts.name(), staged));
    }

    private static String identicalKey(StagingTable stage, TempTable temp) {
        List<String> existing = stage.target().fields(stage.key());
        return RowConditions.identical(stage.keyColumns(), temp.fields(0, existing.size()), existing);
    }

    private void delete(StagingTable stage) {
        if (stage.clearing()) {
            delete(stage, stage.target().from(), "NOT " + stage.outlastsClearing());
        }
        stage.deletes().ifPresent(keys -> delete(stage, stage.joined(keys), identicalKey(stage, keys)));
    }

    private void delete(StagingTable stage, String from, String where) {
        totals.deleted(stage.name(), statements.delete(stage.target(), from, where));
    }

    /** After the source has changed a table's key, old rows may share a new one. The staged row replaces them all. */
    private void deleteDuplicates(StagingTable stage) {
        TargetTable target = stage.target();
        if (stage.upserts().isEmpty() || !DeferredChanges.awaitsUnique(target.table(), stage.key())) {
            return;
        }
        String key = String.join(", ", stage.fields(stage.key()));
        String query = "SELECT %1$s FROM %2$s GROUP BY %1$s HAVING COUNT(*) > 1".formatted(key, stage.joinedUpserts());
        session.temps()
                .fill(stage.keyColumns(), stage.key().size(), query)
                .ifPresent(duplicates -> delete(stage, stage.joined(duplicates), "NOT " + stage.kept()));
    }

    /** Returns whether the rows were written. A plain UPDATE and INSERT nearly always work, so they come first. */
    private boolean upsert(StagingTable stage) {
        TargetTable target = stage.target();
        if (violations.any(target.name())) {
            statements.saveUpdatedValues(stage);
            return swapResolver.run(stage);
        }
        try {
            totals.updated(target.name(), statements.update(stage));
            StagingTable.Insertion added = stage.insertion();
            totals.inserted(target.name(), statements.insert(target, added.columns(), added.values(), added.rows()));
            return true;
        } catch (Sql.Failed failed) {
            MySqlViolations.requireDataError(failed);
            return swapResolver.run(stage);
        }
    }
}
