package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.mysql.apply.TempTables.Temp;
import dev.recordferry.database.mysql.apply.ViolationCollector.Reason;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.database.mysql.ddl.TableAlteration;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Applies all that is staged, table by table, with the server's foreign key checks off. It goes on past a blocker, so
 * that one report has them all.
 */
final class ChangeApplier {
    private final Sql sql;
    private final TempTables temps;
    private final Collection<StagingTable> stages;
    private final ViolationCollector blockers;
    private final WriteCounts tally;
    private final ApplyStatements changes;
    private final CascadedDeletes references;
    private final UniqueSwapResolver rewrite;

    ChangeApplier(ImportSession bench, Map<TableName, StagingTable> stages, WriteCounts tally, boolean sourceWins) {
        this.sql = bench.sql();
        this.temps = bench.temps();
        this.stages = stages.values();
        this.blockers = bench.blockers();
        this.tally = tally;
        this.changes = new ApplyStatements(bench);
        this.references = new CascadedDeletes(bench, stages, changes, tally, sourceWins);
        this.rewrite = new UniqueSwapResolver(bench, changes, tally, sourceWins);
    }

    void run() {
        stages.forEach(this::setKeptRowsApart);
        stages.forEach(this::settleEqualKeys);
        stages.forEach(this::delete);
        stages.forEach(this::deleteTwins);
        references.cascadeEarly();
        references.giveStandIns();
        Set<TableName> unwritten = new HashSet<>();
        for (StagingTable stage : stages) {
            if (stage.upserts().isPresent() && !upsert(stage)) {
                unwritten.add(stage.place().name());
            }
        }
        references.settle(unwritten);
        blockers.throwIfAny();
    }

    private void setKeptRowsApart(StagingTable stage) {
        if (stage.destination().keep() == null) {
            return;
        }
        TargetTable place = stage.place();
        if (!stage.key().isEmpty()) {
            Stream.concat(stage.deletes().stream(), stage.upserts().stream())
                    .forEach(temp -> tally.kept(
                            place.name(),
                            sql.run("DELETE " + temp.name() + " FROM " + stage.joined(temp) + " WHERE "
                                    + stage.kept())));
            return;
        }
        // With no key, a source row that met the condition would never be cleared, and be there once more after each
        // run.
        stage.upserts().ifPresent(temp -> tally.kept(place.name(), rewrite.dropKeptLooking(stage)));
    }

    /** A key that changes only in case comes as a delete and an upsert, and is an update. Without the delete it is another row. */
    private void settleEqualKeys(StagingTable stage) {
        List<String> key = stage.key();
        if (key.isEmpty() || stage.upserts().isEmpty()) {
            return;
        }
        Temp upserts = stage.upserts().get();
        List<String> staged = stage.fields(key);
        if (stage.mayMergeKeys()) {
            Reason reason = new Reason(Violation.Kind.DUPLICATE, stage.place().name(), key, "its key");
            if (!blockers.findTwins(reason, stage.keyColumns(), staged, staged, upserts.name())) {
                Optional<Temp> deletes = stage.deletes();
                blockers.find(
                        reason,
                        stage.keyColumns(),
                        staged,
                        stage.joined(upserts)
                                + deletes.map(gone -> " LEFT JOIN " + gone.name() + " ON " + stage.sameKey(gone)
                                                + " AND " + sameSpelling(stage, gone))
                                        .orElse("")
                                + " WHERE NOT " + sameSpelling(stage, upserts)
                                + deletes.map(gone -> " AND " + RowConditions.unmatched(gone.fields(0, 1)))
                                        .orElse(""));
            }
        }
        stage.deletes()
                .ifPresent(deletes -> sql.run("DELETE %1$s FROM %1$s JOIN %2$s ON %3$s"
                        .formatted(
                                deletes.name(),
                                upserts.name(),
                                RowConditions.equal(deletes.fields(0, key.size()), staged))));
    }

    private static String sameSpelling(StagingTable stage, Temp temp) {
        return RowConditions.identical(
                stage.keyColumns(),
                temp.fields(0, stage.key().size()),
                stage.place().fields(stage.key()));
    }

    private void delete(StagingTable stage) {
        TargetTable place = stage.place();
        if (stage.clearing()) {
            tally.deleted(place.name(), changes.delete(place, place.from(), "NOT " + stage.kept()));
        }
        stage.deletes()
                .ifPresent(deletes -> tally.deleted(
                        place.name(), changes.delete(place, stage.joined(deletes), sameSpelling(stage, deletes))));
    }

    /** After the source has changed a table's key, old rows may share a new one. The staged row replaces them all. */
    private void deleteTwins(StagingTable stage) {
        TargetTable place = stage.place();
        if (stage.upserts().isEmpty() || !TableAlteration.awaitsUnique(place.table(), stage.key())) {
            return;
        }
        String query = "SELECT %1$s FROM %2$s GROUP BY %1$s HAVING COUNT(*) > 1"
                .formatted(
                        String.join(", ", stage.fields(stage.key())),
                        stage.joined(stage.upserts().get()));
        temps.fill(stage.keyColumns(), stage.key().size(), query)
                .ifPresent(twins ->
                        tally.deleted(place.name(), changes.delete(place, stage.joined(twins), "NOT " + stage.kept())));
    }

    /** The plain way is tried first, since it nearly always works. Returns whether the rows are in the table now. */
    private boolean upsert(StagingTable stage) {
        TargetTable place = stage.place();
        if (blockers.any(place.name())) {
            changes.noteUpdate(stage);
            return rewrite.run(stage);
        }
        try {
            tally.add(place.name(), new RowWriter.Counts(0, changes.update(stage), 0, 0, 0, 0, 0));
            tally.inserted(
                    place.name(),
                    changes.insert(place, stage.written(), stage.fields(stage.written()), stage.newRows()));
            return true;
        } catch (Sql.Failed failed) {
            ApplyStatements.requireAboutRows(failed);
            return rewrite.run(stage);
        }
    }
}
