package dev.recordferry.database.mysql.apply;

import dev.recordferry.model.ForeignKey.Action;
import dev.recordferry.database.RowWriter.Counts;
import dev.recordferry.database.Violation.Kind;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.model.ForeignKey;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.mysql.apply.ApplyStatements.Loss;
import dev.recordferry.database.mysql.apply.TempTables.Temp;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.model.Column;
import dev.recordferry.model.TableName;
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

    private final ImportSession bench;
    private final TargetTables tables;
    private final Map<TableName, StagingTable> stages;
    private final ApplyStatements changes;
    private final WriteCounts tally;
    private final boolean sourceWins;
    private final Set<ForeignKey> givenStandIns = new LinkedHashSet<>();
    private Set<TableName> unwritten;

    CascadedDeletes(
            ImportSession bench,
            Map<TableName, StagingTable> stages,
            ApplyStatements changes,
            WriteCounts tally,
            boolean sourceWins) {
        this.bench = bench;
        this.tables = bench.tables();
        this.stages = stages;
        this.changes = changes;
        this.tally = tally;
        this.sourceWins = sourceWins;
        this.unwritten = stages.keySet();
    }

    /** Runs before the upserts, since a row that a cascade deletes may have a unique value that they need. */
    void cascadeEarly() {
        follow(loss -> loss.rule() != Action.RESTRICT
                && standIns(loss.link()).isEmpty()
                && upserting(loss.link().parent())
                        .map(parents ->
                                parents.imported().containsAll(loss.link().referenced()))
                        .orElse(true));
    }

    /**
     * Applies {@code missingParent} to the staged rows, so that a row that already has the replacement is not
     * rewritten.
     */
    void giveStandIns() {
        for (StagingTable stage : stages.values()) {
            for (ForeignKey link : tables.foreignKeys().from(stage.name())) {
                Map<String, String> values = standIns(link);
                if (values.isEmpty() || stage.upserts().isEmpty()) {
                    continue;
                }
                String staged = stage.upserts().get().name();
                List<String> fields = stage.fields(link.columns());
                String assignments = values.entrySet().stream().map(value -> stage.field(value.getKey()) + " = " + value.getValue()).collect(joining(", "));
missing(link, staged, fields).map(missing -> "UPDATE " + staged + missing.joinOn(fields) + " SET " + assignments)
.ifPresent(update -> tally.reparented(link.child(), bench.sql().run(update)));
            }
        }
    }

    /**
     * Performs the remaining actions, and finds orphans.
     *
     * @param blocked the tables whose staged rows could not be written, and are treated as if they were
     */
    void settle(Set<TableName> blocked) {
        unwritten = blocked;
        follow(loss -> true);
        for (StagingTable stage : stages.values()) {
            for (ForeignKey link : tables.foreignKeys().from(stage.name())) {
stage.upserts().ifPresent(upserts -> findOrphans(stage, upserts, link));
}
        }
        for (ForeignKey link : givenStandIns) {
            TargetTable child = tables.place(link.child());
            Map<String, String> values = standIns(link);
            String orphans = ForeignKeys.orphans(link, tables.stored(link.parent()), child.fields(link.columns()));
String replaced = RowConditions.equal(child.fields(List.copyOf(values.keySet())), List.copyOf(values.values()));
find(Reason.missingParent(link), child.table().keyColumns(), child.fields(child.table().key()), child.from() + orphans + " AND " + replaced);
        }
    }

    /** Actions that change rows come first: they may delete a child that would otherwise violate a RESTRICT key. */
    private void follow(Predicate<Loss> ready) {
        while (true) {
            Optional<Loss> next = changes.losses().stream()
                    .filter(ready)
                    .min(Comparator.comparing(loss -> loss.rule() == Action.RESTRICT));
            if (next.isEmpty()) {
                return;
            }
            changes.losses().remove(next.get());
            forgetWhatRemains(next.get().link(), next.get().values());
            follow(next.get());
            bench.temps().drop(next.get().values().name());
        }
    }

    private void follow(Loss loss) {
        ForeignKey link = loss.link();
        List<String> gone = loss.values().fields(0, link.columns().size());
        if (!link.child().schema().isEmpty()) {
            List<String> fields =
                    link.columns().stream().map(name -> "c." + Sql.quote(name)).toList();
            String join = " JOIN " + Sql.quote(link.child()) + " c ON " + RowConditions.equal(gone, fields);
stillReferenced(loss, loss.values().name() + join);
            return;
        }
        TargetTable child = tables.place(link.child());
        Rows rows = children(loss, child);
        if (!bench.sql().exists("SELECT 1 FROM " + rows.sql())) {
            return;
        }
        StagingTable stage = stages.get(link.child());
        Rows free = rows.and("NOT " + (stage == null ? "FALSE" : stage.kept()));
        if (!standIns(link).isEmpty()) {
            tally.reparented(link.child(), update(child, free, standIns(link)));
            givenStandIns.add(link);
        } else if (loss.rule() == Action.CASCADE && !loss.updated()) {
            tally.cascaded(link.child(), changes.delete(child, free.from(), free.where()));
        } else if (loss.rule() != Action.RESTRICT) {
            Map<String, String> values = new LinkedHashMap<>();
            for (int i = 0; i < gone.size(); i++) {
                String value = loss.rule() == Action.CASCADE ? loss.values().field(gone.size() + i) : "NULL";
values.put(link.columns().get(i), value);
            }
            tally.cascaded(link.child(), update(child, free, values));
        } else if (sourceWins) {
            tally.displaced(link.child(), changes.delete(child, free.from(), free.where()));
        }
        if (loss.rule() == Action.RESTRICT) {
            stillReferenced(loss, rows.sql());
} else if (stage != null && stage.destination().keep() != null) {
Reason kept = new Reason(Kind.KEPT, link.child(), List.of(), "");
find(kept, stage.keyColumns(),
                            child.fields(stage.key()),
                            rows.and(stage.kept()).sql());
        }
    }

    private long update(TargetTable child, Rows rows, Map<String, String> values) {
        try {
            return changes.update(child, rows.from(), rows.where(), values);
        } catch (Sql.Failed failed) {
            bench.blockers().addOrThrow(child.name(), failed);
            return 0;
        }
    }

    /**
     * The rows that refer to removed values. Those whose reference comes from the run itself are left to {@link
     * #findOrphans}.
     */
    private Rows children(Loss loss, TargetTable child) {
        ForeignKey link = loss.link();
        String from = loss.values().name() + " JOIN " + child.from() + " ON "
                + RowConditions.equal(loss.values().fields(0, link.columns().size()), child.fields(link.columns()));
        StagingTable stage = upserting(link.child()).orElse(null);
        if (stage == null || !stage.imported().containsAll(link.columns()) || replacesWrittenRows(link)) { return new Rows(from, "TRUE");
        }
        Temp upserts = stage.upserts().orElseThrow();
        return stage.key().isEmpty()
                ? new Rows(from, stage.clearing() ? stage.kept() : "TRUE")
                : new Rows(
                        from + " LEFT JOIN " + upserts.name() + " ON " + stage.sameKey(upserts),
                        RowConditions.unmatched(upserts.fields(0, 1)));
    }

    /** Identifies the parents by their referenced values. */
    private void stillReferenced(Loss loss, String children) {
        ForeignKey link = loss.link();
        int width = link.referenced().size();
        List<String> named = IntStream.range(0, width).mapToObj(Temp::column).toList();
        String parents = "(SELECT DISTINCT %s, 1 FROM %s) needed".formatted(String.join(", ", loss.values().fields(0, width)), children);
find(Reason.stillReferenced(link), tables.place(link.parent()).columns(link.referenced()), named, parents);
}

private void find(Reason reason, List<Column> key, List<String> fields, String rows) {
bench.blockers().find(reason, key, fields, rows);
}

private boolean replacesWrittenRows(ForeignKey link) {
return !standIns(link).isEmpty() && !unwritten.contains(link.child());
}

    private void findOrphans(StagingTable stage, Temp upserts, ForeignKey link) {
        TargetTable child = stage.place();
        boolean staged = stage.imported().containsAll(link.columns());
        if (!staged && unwritten.contains(link.child())) {
            return;
        }
        
            // A cascade may have replaced these rows' references since they were staged.
            staged &= !replacesWrittenRows(link);
String rows = staged ? upserts.name() : stage.key().isEmpty() ? child.from() : stage.joined(upserts);
        List<String> fields = staged ? stage.fields(link.columns()) : child.fields(link.columns());
        missing(link, rows, fields).map(missing -> rows + missing.joinOn(fields)).ifPresent(orphans ->
find(Reason.missingParent(link), stage.keyColumns(), stage.fields(stage.key()), orphans));
    }

    /** The values in these fields that no parent has or will have. */
    private Optional<Temp> missing(ForeignKey link, String rows, List<String> fields) {
        List<Column> columns = tables.place(link.child()).columns(link.columns());
String orphans = rows + ForeignKeys.orphans(link, tables.stored(link.parent()), fields);
Optional<Temp> missing = bench.temps().distinct(columns, fields.size(), fields, orphans);
        missing.ifPresent(values -> forgetWhatComes(link, values));
        return missing;
    }

    private void forgetWhatRemains(ForeignKey link, Temp values) {
        bench.temps().deleteMatching(values, tables.stored(link.parent()) + " " + ForeignKeys.PARENT, ForeignKeys.parentFields(link));
        forgetWhatComes(link, values);
    }

    private void forgetWhatComes(ForeignKey link, Temp values) {
        upserting(link.parent())
                .filter(parents ->
                        unwritten.contains(link.parent()) && parents.imported().containsAll(link.referenced()))
                .ifPresent(parents -> bench.temps().deleteMatching(values, parents.upserts().orElseThrow().name(), parents.fields(link.referenced()))); }

    private Optional<StagingTable> upserting(TableName table) {
        return Optional.ofNullable(stages.get(table))
                .filter(stage -> stage.upserts().isPresent());
    }

    /** The values that {@code missingParent} puts into columns of this key, as SQL. */
    private Map<String, String> standIns(ForeignKey link) {
        Map<String, String> values = new LinkedHashMap<>();
        StagingTable stage = stages.get(link.child());
        if (stage != null && stage.imported().containsAll(link.columns())) {
            for (Column column : stage.place().columns(link.columns())) {
                Optional<String> standIn = stage.destination().missingParents().get(column.name());
                if (standIn != null) {
                    values.put(
                            column.name(),
                            standIn.map(key -> ValueCodec.literal(column, key)).orElse("NULL"));
                }
            }
        }
        return values;
    }
}
