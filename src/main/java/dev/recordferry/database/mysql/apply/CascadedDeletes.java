package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.apply.ApplyStatements.RemovedValues;
import dev.recordferry.database.mysql.catalog.ForeignKeys;
import dev.recordferry.database.mysql.catalog.MySqlViolations;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.database.mysql.ddl.ImportSession;
import dev.recordferry.database.mysql.ddl.TargetTables;
import dev.recordferry.database.mysql.ddl.TempTables.TempTable;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.ForeignKey.Action;
import dev.recordferry.model.TableName;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Does what the server would do with foreign key checks on, but for the run as a whole: performs and counts the ON
 * DELETE and ON UPDATE actions for values that are really gone, and finds orphans. It reads only rows that the run
 * affects.
 *
 * <p>The last check comes after the writes, whose locks keep other sessions from creating an orphan meanwhile.
 */
final class CascadedDeletes {
    /** Some rows of a table, as a FROM and a WHERE clause. */
    private record Rows(String from, String where) {
        Rows and(String more) {
            return new Rows(from, where + " AND " + more);
        }

        String sql() {
            return from + " WHERE " + where;
        }
    }

    private final ImportSession session;
    private final TargetTables tables;
    private final MySqlViolations violations;
    private final Map<TableName, StagingTable> stages;
    private final ApplyStatements statements;
    private final WriteCounts totals;
    private final boolean sourceWins;
    private final Set<ForeignKey> keysWithReplacements = new LinkedHashSet<>();
    private Set<TableName> unwritten;

    CascadedDeletes(
            ApplyStatements statements, Map<TableName, StagingTable> stages, WriteCounts totals, boolean sourceWins) {
        this.session = statements.session();
        this.tables = session.tables();
        this.violations = session.violations();
        this.stages = stages;
        this.statements = statements;
        this.totals = totals;
        this.sourceWins = sourceWins;
        this.unwritten = stages.keySet();
    }

    /** Runs before the upserts, since a row that a cascade deletes may have a unique value that they need. */
    void cascadeEarly() {
        performActions(removed -> removed.action() != Action.RESTRICT
                && replacements(removed.key()).isEmpty()
                && withUpserts(removed.key().parent())
                        .map(parents ->
                                parents.imported().containsAll(removed.key().referenced()))
                        .orElse(true));
    }

    /** Applies {@code missingParent} to staged rows, so that a row that has the replacement is not rewritten. */
    void replaceMissingParents() {
        for (StagingTable stage : stages.values()) {
            for (ForeignKey key : tables.foreignKeys().from(stage.name())) {
                Map<String, String> values = replacements(key);
                if (values.isEmpty() || stage.upserts().isEmpty()) {
                    continue;
                }
                String staged = stage.upserts().get().name();
                List<String> fields = stage.fields(key.columns());
                String assignments =
                        Sql.join(values.entrySet(), value -> stage.field(value.getKey()) + " = " + value.getValue());
                missing(key, staged, fields)
                        .map(missing -> "UPDATE " + staged + missing.joinOn(fields) + " SET " + assignments)
                        .ifPresent(update -> totals.reparented(
                                key.child(), session.sql().about(key.child()).run(update)));
            }
        }
    }

    /** Performs the remaining actions, and finds orphans. The unwritten rows of blocked tables count as written. */
    void finish(Set<TableName> blocked) {
        unwritten = blocked;
        performActions(removed -> true);
        for (StagingTable stage : stages.values()) {
            for (ForeignKey key : tables.foreignKeys().from(stage.name())) {
                stage.upserts().ifPresent(upserts -> findOrphans(stage, upserts, key));
            }
        }
        for (ForeignKey key : keysWithReplacements) {
            TargetTable child = tables.get(key.child());
            Map<String, String> values = replacements(key);
            String orphans = ForeignKeys.orphans(key, tables.stored(key.parent()), child.fields(key.columns()));
            String replaced =
                    RowConditions.equal(child.fields(List.copyOf(values.keySet())), List.copyOf(values.values()));
            violations.findRows(Reason.missingParent(key), child, child.from() + orphans + " AND " + replaced);
        }
    }

    /** Actions that change rows come first: they may delete a child that would otherwise violate a RESTRICT key. */
    private void performActions(Predicate<RemovedValues> ready) {
        while (true) {
            Optional<RemovedValues> next = statements.pendingActions().stream()
                    .filter(ready)
                    .min(Comparator.comparing(removed -> removed.action() == Action.RESTRICT));
            if (next.isEmpty()) {
                return;
            }
            statements.pendingActions().remove(next.get());
            ForeignKey key = next.get().key();
            TempTable values = next.get().values();
            String existing = tables.stored(key.parent()) + " " + ForeignKeys.PARENT;
            session.temps().deleteMatching(values, existing, ForeignKeys.parentFields(key));
            excludeStagedParents(key, values);
            applyToChildren(next.get());
            session.temps().drop(values.name());
        }
    }

    /** Performs one foreign key's action on the rows that refer to the removed values, or reports those rows. */
    private void applyToChildren(RemovedValues removed) {
        ForeignKey key = removed.key();
        List<String> gone = removed.values().fields(0, key.columns().size());
        if (!key.child().schema().isEmpty()) {
            List<String> fields =
                    key.columns().stream().map(name -> "c." + Sql.quote(name)).toList();
            String join = " JOIN " + Sql.quote(key.child()) + " c ON " + RowConditions.equal(gone, fields);
            stillReferenced(removed, removed.values().name() + join);
            return;
        }
        TargetTable child = tables.get(key.child());
        Rows rows = children(removed, child);
        if (!session.sql().about(key.child()).exists("SELECT 1 FROM " + rows.sql())
                || (!removed.updated() && violations.acceptsChildren(key, reader(child, rows)))) {
            return;
        }
        StagingTable stage = stages.get(key.child());
        Rows unprotected = rows.and("NOT " + (stage == null ? "FALSE" : stage.kept()));
        boolean cascade = removed.action() == Action.CASCADE;
        if (!replacements(key).isEmpty()) {
            totals.reparented(key.child(), update(child, unprotected, replacements(key)));
            keysWithReplacements.add(key);
        } else if (cascade && !removed.updated()) {
            totals.cascaded(key.child(), statements.delete(child, unprotected.from(), unprotected.where()));
        } else if (removed.action() != Action.RESTRICT) {
            Map<String, String> values = new LinkedHashMap<>();
            for (int i = 0; i < gone.size(); i++) {
                values.put(key.columns().get(i), cascade ? removed.values().field(gone.size() + i) : "NULL");
            }
            totals.cascaded(key.child(), update(child, unprotected, values));
        } else if (sourceWins) {
            totals.displaced(key.child(), statements.delete(child, unprotected.from(), unprotected.where()));
        }
        if (removed.action() == Action.RESTRICT) {
            stillReferenced(removed, rows.sql());
            violations.findBlockers(
                    Reason.stillReferenced(key), child, rows.sql(), stage == null ? "FALSE" : stage.kept());
        } else if (stage != null && stage.destination().keep() != null) {
            Reason kept = new Reason(Kind.KEPT, key.child(), List.of(), "");
            String keptRows = rows.and(stage.kept()).sql();
            violations.find(kept, stage.keyColumns(), child.fields(stage.key()), keptRows);
        }
    }

    private SourceOrphans.Children reader(TargetTable child, Rows rows) {
        return (columns, each) -> session.sql().about(child.name()).perform(connection -> {
            ValueCodec codec = new ValueCodec(child.name(), columns);
            String query = "SELECT " + codec.select(child.alias() + ".") + " FROM " + rows.sql();
            try (Statement statement = Connections.streaming(connection, 4096);
                    ResultSet row = statement.executeQuery(query)) {
                while (row.next()) {
                    each.accept(codec.line(row));
                }
            }
        });
    }

    private long update(TargetTable child, Rows rows, Map<String, String> values) {
        try {
            return statements.update(child, rows.from(), rows.where(), values);
        } catch (Sql.Failed failed) {
            violations.addOrThrow(child.name(), failed);
            return 0;
        }
    }

    /** The rows that refer to removed values. References that the run itself brings are for {@link #findOrphans}. */
    private Rows children(RemovedValues removed, TargetTable child) {
        ForeignKey key = removed.key();
        String from = removed.values().name() + " JOIN " + child.from() + " ON "
                + RowConditions.equal(removed.values().fields(0, key.columns().size()), child.fields(key.columns()));
        StagingTable stage = withUpserts(key.child()).orElse(null);
        if (stage == null || !stage.imported().containsAll(key.columns()) || replacesWrittenRows(key)) {
            return new Rows(from, "TRUE");
        }
        TempTable upserts = stage.upserts().orElseThrow();
        return stage.key().isEmpty()
                ? new Rows(from, stage.clearing() ? stage.outlastsClearing() : "TRUE")
                : new Rows(
                        from + " LEFT JOIN " + upserts.name() + " ON " + stage.sameKey(upserts),
                        RowConditions.unmatched(upserts.fields(0, 1)));
    }

    /** Identifies the parents by their referenced values. */
    private void stillReferenced(RemovedValues removed, String children) {
        ForeignKey key = removed.key();
        int width = key.referenced().size();
        List<String> named =
                IntStream.range(0, width).mapToObj(TempTable::column).toList();
        String parents = "(SELECT DISTINCT %s, 1 FROM %s) needed"
                .formatted(String.join(", ", removed.values().fields(0, width)), children);
        List<Column> referenced = tables.get(key.parent()).columns(key.referenced());
        violations.find(Reason.stillReferenced(key), referenced, named, parents);
    }

    private boolean replacesWrittenRows(ForeignKey key) {
        return !replacements(key).isEmpty() && !unwritten.contains(key.child());
    }

    private void findOrphans(StagingTable stage, TempTable upserts, ForeignKey key) {
        TargetTable child = stage.target();
        boolean staged = stage.imported().containsAll(key.columns());
        if (!staged && unwritten.contains(key.child())) {
            return;
        }

        // A cascade may have replaced these rows' references since they were staged.
        staged &= !replacesWrittenRows(key);
        String rows = staged ? upserts.name() : stage.key().isEmpty() ? child.from() : stage.joined(upserts);
        List<String> fields = staged ? stage.fields(key.columns()) : child.fields(key.columns());
        Reason reason = Reason.missingParent(key);
        missing(key, rows, fields)
                .filter(missing -> !violations.acceptsOrphans(key, () -> rowsAfter(key.parent())))
                .map(missing -> rows + missing.joinOn(fields))
                .ifPresent(orphans -> violations.find(reason, stage.keyColumns(), stage.fields(stage.key()), orphans));
    }

    /** Counts a table's rows, with the staged ones that are yet to be inserted. */
    private long rowsAfter(TableName table) {
        Sql sql = session.sql().about(table);
        return sql.number("SELECT COUNT(*) FROM " + tables.stored(table))
                + withUpserts(table)
                        .filter(stage -> unwritten.contains(table))
                        .map(stage -> sql.number("SELECT COUNT(*) FROM " + stage.newRows()))
                        .orElse(0L);
    }

    /** The values in these fields that no parent has or will have. */
    private Optional<TempTable> missing(ForeignKey key, String rows, List<String> fields) {
        List<Column> columns = tables.get(key.child()).columns(key.columns());
        String orphans = rows + ForeignKeys.orphans(key, tables.stored(key.parent()), fields);
        Optional<TempTable> missing = session.temps().distinct(columns, fields.size(), fields, orphans);
        missing.ifPresent(values -> excludeStagedParents(key, values));
        return missing;
    }

    private void excludeStagedParents(ForeignKey key, TempTable values) {
        StagingTable parents = withUpserts(key.parent()).orElse(null);
        if (parents != null
                && unwritten.contains(key.parent())
                && parents.imported().containsAll(key.referenced())) {
            String staged = parents.upserts().orElseThrow().name();
            session.temps().deleteMatching(values, staged, parents.fields(key.referenced()));
        }
    }

    private Optional<StagingTable> withUpserts(TableName table) {
        return Optional.ofNullable(stages.get(table))
                .filter(stage -> stage.upserts().isPresent());
    }

    /** The values that {@code missingParent} puts into columns of this key, as SQL. */
    private Map<String, String> replacements(ForeignKey key) {
        Map<String, String> values = new LinkedHashMap<>();
        StagingTable stage = stages.get(key.child());
        if (stage != null && stage.imported().containsAll(key.columns())) {
            for (Column column : stage.target().columns(key.columns())) {
                Optional<String> replacement =
                        stage.destination().missingParents().get(column.name());
                if (replacement != null) {
                    values.put(column.name(), ValueCodec.literal(column, replacement.orElse(null)));
                }
            }
        }
        return values;
    }
}
