package dev.recordferry.database.mysql.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.mysql.apply.TempTables.Temp;
import dev.recordferry.database.mysql.apply.ViolationCollector.Reason;
import dev.recordferry.database.mysql.catalog.UniqueIndex;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.database.mysql.ddl.ColumnDdl;
import dev.recordferry.database.mysql.ddl.ConstraintDdl;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * For a table whose rows the server has refused. It builds them whole in a table without constraints, and holds them
 * against each constraint. If nothing is wrong but the order, as when unique values move, it deletes and inserts them.
 */
final class UniqueSwapResolver {
    private final ImportSession bench;
    private final Sql sql;
    private final ViolationCollector blockers;
    private final ApplyStatements changes;
    private final WriteCounts tally;
    private final boolean sourceWins;

    UniqueSwapResolver(ImportSession bench, ApplyStatements changes, WriteCounts tally, boolean sourceWins) {
        this.bench = bench;
        this.sql = bench.sql();
        this.blockers = bench.blockers();
        this.changes = changes;
        this.tally = tally;
        this.sourceWins = sourceWins;
    }

    /** Returns whether the rows were written. */
    boolean run(StagingTable stage) {
        TargetTable place = stage.place();
        Temp upserts = stage.upserts().orElseThrow();
        TargetTable future = future(place);
        List<String> stored = place.table().columns().stream()
                .filter(column -> column.generated() == null)
                .map(Column::name)
                .toList();
        try {
            List<String> merged = stored.stream()
                    .map(name -> stage.imported().contains(name) ? stage.field(name) : place.field(name))
                    .toList();
            long changed = stage.key().isEmpty()
                    ? 0
                    : fill(future, stored, merged, stage.joined(upserts) + " WHERE " + stage.differs() + " FOR UPDATE");
            long added = fill(future, stage.written(), stage.fields(stage.written()), stage.newRows());
            findBroken(stage, future);
            UniqueIndex.of(sql, place).forEach(index -> findContests(stage, future, index));
            if (blockers.any(place.name())) {
                return false;
            }
            if (changed > 0) {
                changes.deleteToPutBack(place, stage.joined(upserts), stage.differs());
            }
            changes.insert(place, stored, future.fields(stored), future.from());
            tally.add(place.name(), new RowWriter.Counts(added, changed, 0, 0, 0, 0, 0));
            return true;
        } catch (Sql.Failed failed) {
            ApplyStatements.requireAboutRows(failed);
            blockers.add(place.name(), Connections.said(failed.reason()));
            return false;
        }
    }

    /** Takes the rows that {@code keep} would guard out of the stage of a table with no key, and counts them. */
    long dropKeptLooking(StagingTable stage) {
        TargetTable future = future(stage.place());
        String upserts = stage.upserts().orElseThrow().name();
        long all = fill(future, stage.written(), stage.fields(stage.written()), upserts);
        sql.run("DELETE FROM " + upserts);
        return all
                - sql.run("INSERT INTO " + upserts + " SELECT " + String.join(", ", future.fields(stage.imported()))
                        + " FROM " + future.from() + " WHERE NOT " + stage.kept());
    }

    private TargetTable future(TargetTable place) {
        return new TargetTable(
                place.table(),
                bench.temps()
                        .define(place.table().columns().stream()
                                .map(ColumnDdl::unconstrained)
                                .toList()));
    }

    private long fill(TargetTable future, List<String> columns, List<String> values, String rows) {
        return sql.run("INSERT INTO " + future.stored() + " (" + Sql.quote(columns) + ") SELECT "
                + String.join(", ", values) + " FROM " + rows);
    }

    /** NULL in an imported column was seen when the row was staged. */
    private void findBroken(StagingTable stage, TargetTable future) {
        List<String> key = future.fields(stage.key());
        for (Column column : future.table().columns()) {
            if (!column.nullable()
                    && column.identity() == null
                    && !stage.imported().contains(column.name())) {
                blockers.find(
                        new Reason(Violation.Kind.NULL, future.name(), List.of(column.name()), ""),
                        stage.keyColumns(),
                        key,
                        future.from() + " WHERE " + future.field(column.name()) + " IS NULL");
            }
        }
        for (Constraint check : future.table().constraints()) {
            if (check.kind() == Constraint.Kind.CHECK) {
                ConstraintDdl.findBreaches(blockers, future, check, stage.keyColumns());
            }
        }
    }

    private void findContests(StagingTable stage, TargetTable future, UniqueIndex index) {
        TargetTable place = stage.place();
        List<String> key = future.fields(stage.key());
        Reason twins = new Reason(Violation.Kind.DUPLICATE, place.name(), index.columns(), index.name());
        boolean seen = stage.mayMergeKeys() && index.columns().equals(stage.key()) && blockers.any(place.name());
        if (seen || blockers.findTwins(twins, stage.keyColumns(), key, index.values(future), future.from())) {
            return;
        }
        int width = index.columns().size();
        Optional<Temp> wanted = bench.temps()
                .fill(
                        Stream.concat(place.columns(index.columns()).stream(), stage.keyColumns().stream())
                                .toList(),
                        width,
                        Stream.concat(index.values(future).stream(), key.stream())
                                .collect(joining(", ", "SELECT ", " FROM " + future.from())));
        if (wanted.isEmpty()) {
            return;
        }
        List<String> wantedKey = wanted.get().fields(width, key.size());
        String holders = wanted.get().name() + " JOIN " + place.from() + " ON "
                + RowConditions.equal(wanted.get().fields(0, width), index.values(place));
        String own = "TRUE";
        if (!key.isEmpty()) {
            Temp upserts = stage.upserts().orElseThrow();
            holders += " LEFT JOIN " + upserts.name() + " ON " + stage.sameKey(upserts);
            own = RowConditions.unmatched(upserts.fields(0, 1));
            blockers.find(
                    twins,
                    stage.keyColumns(),
                    wantedKey,
                    holders + " WHERE NOT " + own + " AND NOT (" + stage.differs() + ")");
        }
        if (sourceWins) {
            long removed = changes.delete(place, holders, own + " AND NOT " + stage.kept());
            tally.add(place.name(), new RowWriter.Counts(0, 0, 0, 0, 0, removed, 0));
        }
        blockers.find(
                new Reason(Violation.Kind.UNIQUE, place.name(), index.columns(), index.name()),
                stage.keyColumns(),
                wantedKey,
                holders + " WHERE " + own);
    }
}
