package dev.recordferry.database.mysql;

import dev.recordferry.database.Blocker;
import dev.recordferry.database.Sql;
import dev.recordferry.database.Tally;
import dev.recordferry.database.Writer;
import dev.recordferry.database.mysql.Blockers.Reason;
import dev.recordferry.database.mysql.TempTables.Temp;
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
final class Application {
    private final Sql sql;
    private final TempTables temps;
    private final Collection<Stage> stages;
    private final Blockers blockers;
    private final Tally tally;
    private final Changes changes;
    private final References references;
    private final Rewrite rewrite;

    Application(Workbench bench, Map<TableName, Stage> stages, Tally tally, boolean sourceWins) {
        this.sql = bench.sql();
        this.temps = bench.temps();
        this.stages = stages.values();
        this.blockers = bench.blockers();
        this.tally = tally;
        this.changes = new Changes(bench);
        this.references = new References(bench, stages, changes, tally, sourceWins);
        this.rewrite = new Rewrite(bench, changes, tally, sourceWins);
    }

    void run() {
        stages.forEach(this::setKeptRowsApart);
        stages.forEach(this::settleEqualKeys);
        stages.forEach(this::delete);
        stages.forEach(this::deleteTwins);
        references.cascadeEarly();
        references.giveStandIns();
        Set<TableName> unwritten = new HashSet<>();
        for (Stage stage : stages) {
            if (stage.upserts().isPresent() && !upsert(stage)) {
                unwritten.add(stage.place().name());
            }
        }
        references.settle(unwritten);
        blockers.throwIfAny();
    }

    private void setKeptRowsApart(Stage stage) {
        if (stage.destination().keep() == null) {
            return;
        }
        Place place = stage.place();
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
    private void settleEqualKeys(Stage stage) {
        List<String> key = stage.key();
        if (key.isEmpty() || stage.upserts().isEmpty()) {
            return;
        }
        Temp upserts = stage.upserts().get();
        List<String> staged = stage.fields(key);
        if (stage.mayMergeKeys()) {
            Reason reason = new Reason(Blocker.Kind.DUPLICATE, stage.place().name(), key, "its key");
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
                                + deletes.map(gone -> " AND " + Conditions.unmatched(gone.fields(0, 1)))
                                        .orElse(""));
            }
        }
        stage.deletes()
                .ifPresent(deletes -> sql.run("DELETE %1$s FROM %1$s JOIN %2$s ON %3$s"
                        .formatted(
                                deletes.name(),
                                upserts.name(),
                                Conditions.equal(deletes.fields(0, key.size()), staged))));
    }

    private static String sameSpelling(Stage stage, Temp temp) {
        return Conditions.identical(
                stage.keyColumns(),
                temp.fields(0, stage.key().size()),
                stage.place().fields(stage.key()));
    }

    private void delete(Stage stage) {
        Place place = stage.place();
        if (stage.clearing()) {
            tally.deleted(place.name(), changes.delete(place, place.from(), "NOT " + stage.kept()));
        }
        stage.deletes()
                .ifPresent(deletes -> tally.deleted(
                        place.name(), changes.delete(place, stage.joined(deletes), sameSpelling(stage, deletes))));
    }

    /** After the source has changed a table's key, old rows may share a new one. The staged row replaces them all. */
    private void deleteTwins(Stage stage) {
        Place place = stage.place();
        if (stage.upserts().isEmpty() || !Alteration.awaitsUnique(place.table(), stage.key())) {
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
    private boolean upsert(Stage stage) {
        Place place = stage.place();
        if (blockers.any(place.name())) {
            changes.noteUpdate(stage);
            return rewrite.run(stage);
        }
        try {
            tally.add(place.name(), new Writer.Counts(0, changes.update(stage), 0, 0, 0, 0, 0));
            tally.inserted(
                    place.name(),
                    changes.insert(place, stage.written(), stage.fields(stage.written()), stage.newRows()));
            return true;
        } catch (Sql.Failed failed) {
            Changes.requireAboutRows(failed);
            return rewrite.run(stage);
        }
    }
}
