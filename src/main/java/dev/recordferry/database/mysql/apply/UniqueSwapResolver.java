package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.RowWriter.Counts;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.mysql.apply.TempTables.Temp;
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
 * Handles a table whose rows the server has rejected. It builds the complete new rows in a table without constraints,
 * and checks them against each constraint. If only the order of writing was wrong, as when unique values move between
 * rows, it deletes the rows and inserts them again.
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
            tally.add(place.name(), new Counts(added, changed, 0, 0, 0, 0, 0));
            return true;
        } catch (Sql.Failed failed) {
            blockers.addOrThrow(place.name(), failed);
            return false;
        }
    }

    /** For a table without a key: removes the staged rows that meet the {@code keep} condition, and counts them. */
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
        List<String> columns = place.table().columns().stream().map(ColumnDdl::unconstrained).toList();
return new TargetTable(place.table(), bench.temps().define(columns));
    }

    private long fill(TargetTable future, List<String> columns, List<String> values, String rows) {
        return sql.run("INSERT INTO " + future.stored() + " (" + Sql.quote(columns) + ") SELECT "
                + String.join(", ", values) + " FROM " + rows);
    }

    /** Checks NOT NULL and CHECK constraints. NULL in an imported column was reported when the row was staged. */
    private void findBroken(StagingTable stage, TargetTable future) {
        List<String> key = future.fields(stage.key());
        for (Column column : future.table().columns()) {
            if (!column.nullable()
                    && column.identity() == null
                    && !stage.imported().contains(column.name())) {
                Reason reason = new Reason(Kind.NULL, future.name(), List.of(column.name()), "");
String nulls = future.from() + " WHERE " + future.field(column.name()) + " IS NULL";
blockers.find(reason, stage.keyColumns(), key, nulls);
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
        Reason twins = new Reason(Kind.DUPLICATE, place.name(), index.columns(), index.name());
        boolean seen = stage.mayMergeKeys() && index.columns().equals(stage.key()) && blockers.any(place.name());
        if (seen || blockers.findDuplicates(twins, stage.keyColumns(), key, index.values(future), future.from())) {
            return;
        }
        int width = index.columns().size();
        List<Column> columns = Stream.concat(place.columns(index.columns()).stream(), stage.keyColumns().stream()).toList();
String query = Stream.concat(index.values(future).stream(), key.stream()).collect(joining(", ", "SELECT ", " FROM " + future.from()));
Optional<Temp> wanted = bench.temps().fill(columns, width, query);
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
            String unchanged = holders + " WHERE NOT " + own + " AND NOT (" + stage.differs() + ")";
blockers.find(twins, stage.keyColumns(), wantedKey, unchanged);
        }
        if (sourceWins) {
            tally.displaced(place.name(), changes.delete(place, holders, own + " AND NOT " + stage.kept())); }
Reason conflict = new Reason(Kind.UNIQUE, place.name(), index.columns(), index.name());
blockers.find(conflict, stage.keyColumns(),
                wantedKey,
                holders + " WHERE " + own);
    }
}
