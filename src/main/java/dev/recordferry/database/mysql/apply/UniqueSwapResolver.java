package dev.recordferry.database.mysql.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.RowWriter.Counts;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.catalog.UniqueIndex;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.database.mysql.ddl.ColumnDdl;
import dev.recordferry.database.mysql.ddl.ConstraintDdl;
import dev.recordferry.database.mysql.ddl.ImportSession;
import dev.recordferry.database.mysql.ddl.TempTables.TempTable;
import dev.recordferry.database.write.WriteCounts;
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
    private final ImportSession session;
    private final Sql sql;
    private final MySqlViolations violations;
    private final ApplyStatements statements;
    private final WriteCounts totals;
    private final boolean sourceWins;

    UniqueSwapResolver(ImportSession session, ApplyStatements statements, WriteCounts totals, boolean sourceWins) {
        this.session = session;
        this.sql = session.sql();
        this.violations = session.violations();
        this.statements = statements;
        this.totals = totals;
        this.sourceWins = sourceWins;
    }

    /** Returns whether the rows were written. */
    boolean run(StagingTable stage) {
        TargetTable target = stage.target();
        TempTable upserts = stage.upserts().orElseThrow();
        TargetTable newRows = newRows(target);
        List<String> stored = target.table().columns().stream()
                .filter(column -> column.generated() == null)
                .map(Column::name)
                .toList();
        try {
            List<String> merged = stored.stream()
                    .map(name -> stage.imported().contains(name) ? stage.field(name) : target.field(name))
                    .toList();
            String differing = stage.joined(upserts) + " WHERE " + stage.differs() + " FOR UPDATE";
            long changed = stage.key().isEmpty() ? 0 : fill(newRows, stored, merged, differing);
            long added = fill(newRows, stage.written(), stage.fields(stage.written()), stage.newRows());
            checkNullsAndConditions(stage, newRows);
            UniqueIndex.of(sql, target).forEach(index -> checkUniqueIndex(stage, newRows, index));
            if (violations.any(target.name())) {
                return false;
            }
            if (changed > 0) {
                statements.deleteToReinsert(target, stage.joined(upserts), stage.differs());
            }
            statements.insert(target, stored, newRows.fields(stored), newRows.from());
            totals.add(target.name(), new Counts(added, changed, 0, 0, 0, 0, 0));
            return true;
        } catch (Sql.Failed failed) {
            violations.addOrThrow(target.name(), failed);
            return false;
        }
    }

    /** For a table without a key: removes the staged rows that meet the {@code keep} condition, and counts them. */
    long excludeRowsMeetingKeep(StagingTable stage) {
        TargetTable newRows = newRows(stage.target());
        String upserts = stage.upserts().orElseThrow().name();
        long all = fill(newRows, stage.written(), stage.fields(stage.written()), upserts);
        sql.run("DELETE FROM " + upserts);
        return all
                - sql.run("INSERT INTO " + upserts + " SELECT " + String.join(", ", newRows.fields(stage.imported()))
                        + " FROM " + newRows.from() + " WHERE NOT " + stage.kept());
    }

    private TargetTable newRows(TargetTable target) {
        List<String> columns =
                target.table().columns().stream().map(ColumnDdl::unconstrained).toList();
        return new TargetTable(target.table(), session.temps().define(columns));
    }

    private long fill(TargetTable newRows, List<String> columns, List<String> values, String rows) {
        return sql.run("INSERT INTO " + newRows.stored() + " (" + Sql.quote(columns) + ") SELECT "
                + String.join(", ", values) + " FROM " + rows);
    }

    /** Checks NOT NULL and CHECK constraints. NULL in an imported column was reported when the row was staged. */
    private void checkNullsAndConditions(StagingTable stage, TargetTable newRows) {
        List<String> key = newRows.fields(stage.key());
        for (Column column : newRows.table().columns()) {
            if (!column.nullable()
                    && column.identity() == null
                    && !stage.imported().contains(column.name())) {
                Reason reason = new Reason(Kind.NULL, newRows.name(), List.of(column.name()), "");
                String nulls = newRows.from() + " WHERE " + newRows.field(column.name()) + " IS NULL";
                violations.find(reason, stage.keyColumns(), key, nulls);
            }
        }
        for (Constraint check : newRows.table().constraints()) {
            if (check.kind() == Constraint.Kind.CHECK) {
                ConstraintDdl.findViolations(violations, newRows, check, stage.keyColumns());
            }
        }
    }

    private void checkUniqueIndex(StagingTable stage, TargetTable newRows, UniqueIndex index) {
        TargetTable target = stage.target();
        List<String> key = newRows.fields(stage.key());
        Reason duplicates = new Reason(Kind.DUPLICATE, target.name(), index.columns(), index.name());
        boolean alreadyReported =
                stage.mayMergeKeys() && index.columns().equals(stage.key()) && violations.any(target.name());
        List<String> entries = index.values(newRows);
        if (alreadyReported
                || violations.findDuplicates(duplicates, stage.keyColumns(), key, entries, newRows.from())) {
            return;
        }
        int width = index.columns().size();
        List<Column> columns = Stream.concat(target.columns(index.columns()).stream(), stage.keyColumns().stream())
                .toList();
        String query = Stream.concat(entries.stream(), key.stream())
                .collect(joining(", ", "SELECT ", " FROM " + newRows.from()));
        Optional<TempTable> wanted = session.temps().fill(columns, width, query);
        if (wanted.isEmpty()) {
            return;
        }
        List<String> wantedKey = wanted.get().fields(width, key.size());
        String conflicting = wanted.get().name() + " JOIN " + target.from() + " ON "
                + RowConditions.equal(wanted.get().fields(0, width), index.values(target));
        String targetOnly = "TRUE";
        if (!key.isEmpty()) {
            TempTable upserts = stage.upserts().orElseThrow();
            conflicting += " LEFT JOIN " + upserts.name() + " ON " + stage.sameKey(upserts);
            targetOnly = RowConditions.unmatched(upserts.fields(0, 1));
            String unchanged = conflicting + " WHERE NOT " + targetOnly + " AND NOT (" + stage.differs() + ")";
            violations.find(duplicates, stage.keyColumns(), wantedKey, unchanged);
        }
        if (sourceWins) {
            totals.displaced(
                    target.name(), statements.delete(target, conflicting, targetOnly + " AND NOT " + stage.kept()));
        }
        Reason conflict = new Reason(Kind.UNIQUE, target.name(), index.columns(), index.name());
        violations.find(conflict, stage.keyColumns(), wantedKey, conflicting + " WHERE " + targetOnly);
    }
}
