package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.RowWriter.Counts;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.mysql.apply.TempTables.Temp;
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
 * Applies all staged rows, table by table, with the server's foreign key checks off. It continues after a violation, so
 * that one report lists them all.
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
                unwritten.add(stage.name());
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
.map(temp -> "DELETE " + temp.name() + " FROM " + stage.joined(temp) + " WHERE " + stage.kept())
.forEach(delete -> tally.kept(place.name(), sql.run(delete)));
            return;
        }
        // Without a key, a source row that meets the condition would never be deleted, and each run would add another
        // copy.
        stage.upserts().ifPresent(temp -> tally.kept(place.name(), rewrite.dropKeptLooking(stage)));
    }

    /**
     * A key that changes only in letter case arrives as a delete and an upsert, and is applied as an update. Without
     * the delete it is a second row, and so a duplicate.
     */
    private void settleEqualKeys(StagingTable stage) {
        List<String> key = stage.key();
        if (key.isEmpty() || stage.upserts().isEmpty()) {
            return;
        }
        Temp upserts = stage.upserts().get();
        List<String> staged = stage.fields(key);
        if (stage.mayMergeKeys()) {
            Reason reason = new Reason(Kind.DUPLICATE, stage.name(), key, "its key");
            if (!blockers.findDuplicates(reason, stage.keyColumns(), staged, staged, upserts.name())) {
                String differs = " WHERE NOT " + sameSpelling(stage, upserts);
String undeleted = stage.deletes().map(deletes -> " LEFT JOIN " + deletes.name() + " ON " + stage.sameKey(deletes) + " AND " + sameSpelling(stage, deletes)
+ differs + " AND " + RowConditions.unmatched(deletes.fields(0, 1))).orElse(differs);
blockers.find(reason, stage.keyColumns(), staged, stage.joined(upserts) + undeleted);
            }
        }
        stage.deletes()
                .ifPresent(deletes -> temps.deleteMatching(deletes, upserts.name(), staged));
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

    /**
     * A plain UPDATE and INSERT are tried first, since they nearly always work. Returns whether the rows were written.
     */
    private boolean upsert(StagingTable stage) {
        TargetTable place = stage.place();
        if (blockers.any(place.name())) {
            changes.noteUpdate(stage);
            return rewrite.run(stage);
        }
        try {
            tally.updated(place.name(), changes.update(stage));
List<String> columns = stage.written();
tally.inserted(place.name(), changes.insert(place, columns, stage.fields(columns), stage.newRows()));
            return true;
        } catch (Sql.Failed failed) {
            ViolationCollector.requireDataError(failed);
            return rewrite.run(stage);
        }
    }
}
