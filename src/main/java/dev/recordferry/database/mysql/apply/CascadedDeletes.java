package dev.recordferry.database.mysql.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.mysql.apply.ApplyStatements.Loss;
import dev.recordferry.database.mysql.apply.TempTables.Temp;
import dev.recordferry.database.mysql.apply.ViolationCollector.Reason;
import dev.recordferry.database.mysql.catalog.ForeignKey;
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
 * Does what the server would with its foreign key checks on, but for the run as a whole: carries out the rules for values
 * that are really gone, and finds orphans. It looks only at rows that the run reaches.
 *
 * <p>The last look comes after the writes, whose locks keep other sessions from making an orphan meanwhile.
 */
final class CascadedDeletes {
    /** Some rows of a table, in two parts of a statement. */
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

    /** Before the upserts, since a row that a cascade takes may hold a unique value that they need. */
    void cascadeEarly() {
        follow(loss -> loss.rule() != ForeignKey.Rule.RESTRICT
                && standIns(loss.link()).isEmpty()
                && upserting(loss.link().parent())
                        .map(parents ->
                                parents.imported().containsAll(loss.link().referenced()))
                        .orElse(true));
    }

    /** Carries out {@code missingParent} on staged rows, so that one that has its stand-in already is not written. */
    void giveStandIns() {
        for (StagingTable stage : stages.values()) {
            for (ForeignKey link : tables.linksFrom(stage.place().name())) {
                Map<String, String> values = standIns(link);
                if (values.isEmpty() || stage.upserts().isEmpty()) {
                    continue;
                }
                String staged = stage.upserts().get().name();
                List<String> fields = stage.fields(link.columns());
                missing(link, staged, fields)
                        .ifPresent(missing -> tally.reparented(
                                link.child(),
                                bench.sql()
                                        .run("UPDATE %s JOIN %s ON %s SET %s"
                                                .formatted(
                                                        staged,
                                                        missing.name(),
                                                        RowConditions.equal(fields, missing.fields(0, fields.size())),
                                                        values.entrySet().stream()
                                                                .map(value -> stage.field(value.getKey()) + " = "
                                                                        + value.getValue())
                                                                .collect(joining(", "))))));
            }
        }
    }

    /** @param blocked the tables whose staged rows could not be written, and count as if they were */
    void settle(Set<TableName> blocked) {
        unwritten = blocked;
        follow(loss -> true);
        for (StagingTable stage : stages.values()) {
            stage.upserts()
                    .ifPresent(upserts ->
                            tables.linksFrom(stage.place().name()).forEach(link -> findOrphans(stage, upserts, link)));
        }
        for (ForeignKey link : givenStandIns) {
            TargetTable child = tables.place(link.child());
            Map<String, String> values = standIns(link);
            bench.blockers()
                    .find(
                            link.missingParent(),
                            child.table().keyColumns(),
                            child.fields(child.table().key()),
                            child.from() + link.orphans(tables.stored(link.parent()), child.fields(link.columns()))
                                    + " AND "
                                    + RowConditions.equal(
                                            child.fields(List.copyOf(values.keySet())), List.copyOf(values.values())));
        }
    }

    /** Rules that change rows go first: they may take a row that another key would refuse to lose. */
    private void follow(Predicate<Loss> ready) {
        while (true) {
            Optional<Loss> next = changes.losses().stream()
                    .filter(ready)
                    .min(Comparator.comparing(loss -> loss.rule() == ForeignKey.Rule.RESTRICT));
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
            stillReferenced(
                    loss,
                    "1 FROM " + loss.values().name() + " JOIN " + Sql.quote(link.child()) + " c ON "
                            + RowConditions.equal(gone, fields));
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
        } else if (loss.rule() == ForeignKey.Rule.CASCADE && !loss.updated()) {
            tally.cascaded(link.child(), changes.delete(child, free.from(), free.where()));
        } else if (loss.rule() != ForeignKey.Rule.RESTRICT) {
            Map<String, String> values = new LinkedHashMap<>();
            for (int i = 0; i < gone.size(); i++) {
                values.put(
                        link.columns().get(i),
                        loss.rule() == ForeignKey.Rule.CASCADE ? loss.values().field(gone.size() + i) : "NULL");
            }
            tally.cascaded(link.child(), update(child, free, values));
        } else if (sourceWins) {
            tally.add(
                    link.child(),
                    new RowWriter.Counts(0, 0, 0, 0, 0, changes.delete(child, free.from(), free.where()), 0));
        }
        if (loss.rule() == ForeignKey.Rule.RESTRICT) {
            stillReferenced(loss, "1 FROM " + rows.sql());
        } else if (stage != null && stage.destination().keep() != null) {
            bench.blockers()
                    .find(
                            new Reason(Violation.Kind.KEPT, link.child(), List.of(), ""),
                            stage.keyColumns(),
                            child.fields(stage.key()),
                            rows.and(stage.kept()).sql());
        }
    }

    private long update(TargetTable child, Rows rows, Map<String, String> values) {
        try {
            return changes.update(child, rows.from(), rows.where(), values);
        } catch (Sql.Failed failed) {
            ApplyStatements.requireAboutRows(failed);
            bench.blockers().add(child.name(), Connections.said(failed.reason()));
            return 0;
        }
    }

    /** The rows that refer to lost values, but for those whose reference the run itself gives: those are orphans. */
    private Rows children(Loss loss, TargetTable child) {
        ForeignKey link = loss.link();
        String from = loss.values().name() + " JOIN " + child.from() + " ON "
                + RowConditions.equal(loss.values().fields(0, link.columns().size()), child.fields(link.columns()));
        StagingTable stage = upserting(link.child()).orElse(null);
        if (stage == null || !stage.imported().containsAll(link.columns())) {
            return new Rows(from, "TRUE");
        }
        if (!standIns(link).isEmpty() && !unwritten.contains(link.child())) {
            return new Rows(from, "TRUE");
        }
        Temp upserts = stage.upserts().orElseThrow();
        return stage.key().isEmpty()
                ? new Rows(from, stage.clearing() ? stage.kept() : "TRUE")
                : new Rows(
                        from + " LEFT JOIN " + upserts.name() + " ON " + stage.sameKey(upserts),
                        RowConditions.unmatched(upserts.fields(0, 1)));
    }

    /** Names the parents by the values that are referred to. */
    private void stillReferenced(Loss loss, String children) {
        ForeignKey link = loss.link();
        int width = link.referenced().size();
        List<String> named = IntStream.range(0, width).mapToObj(Temp::column).toList();
        bench.blockers()
                .find(
                        new Reason(
                                Violation.Kind.STILL_REFERENCED,
                                link.parent(),
                                List.of(),
                                link.child().toString()),
                        tables.place(link.parent()).columns(link.referenced()),
                        named,
                        "(SELECT DISTINCT " + String.join(", ", loss.values().fields(0, width)) + ", " + children
                                + ") needed");
    }

    private void findOrphans(StagingTable stage, Temp upserts, ForeignKey link) {
        TargetTable child = stage.place();
        boolean staged = stage.imported().containsAll(link.columns());
        if (!staged && unwritten.contains(link.child())) {
            return;
        }
        String rows = staged ? upserts.name() : stage.key().isEmpty() ? child.from() : stage.joined(upserts);
        if (!standIns(link).isEmpty() && !unwritten.contains(link.child())) {
            // A cascade may have given these rows their stand-ins since they were staged.
            staged = false;
            rows = stage.key().isEmpty() ? child.from() : stage.joined(upserts);
        }
        List<String> fields = staged ? stage.fields(link.columns()) : child.fields(link.columns());
        Optional<Temp> missing = missing(link, rows, fields);
        if (missing.isPresent()) {
            bench.blockers()
                    .find(
                            link.missingParent(),
                            stage.keyColumns(),
                            stage.fields(stage.key()),
                            rows + " JOIN " + missing.get().name() + " ON "
                                    + RowConditions.equal(fields, missing.get().fields(0, fields.size())));
        }
    }

    /** The values in these fields that no parent has or will have. */
    private Optional<Temp> missing(ForeignKey link, String rows, List<String> fields) {
        Optional<Temp> missing = bench.temps()
                .fill(
                        tables.place(link.child()).columns(link.columns()),
                        fields.size(),
                        "SELECT DISTINCT " + String.join(", ", fields) + " FROM " + rows
                                + link.orphans(tables.stored(link.parent()), fields));
        missing.ifPresent(values -> forgetWhatComes(link, values));
        return missing;
    }

    private void forgetWhatRemains(ForeignKey link, Temp values) {
        forget(values, tables.stored(link.parent()) + " " + ForeignKey.PARENT, link.parentFields());
        forgetWhatComes(link, values);
    }

    private void forgetWhatComes(ForeignKey link, Temp values) {
        upserting(link.parent())
                .filter(parents ->
                        unwritten.contains(link.parent()) && parents.imported().containsAll(link.referenced()))
                .ifPresent(parents ->
                        forget(values, parents.upserts().orElseThrow().name(), parents.fields(link.referenced())));
    }

    private void forget(Temp values, String table, List<String> fields) {
        bench.sql()
                .run("DELETE %1$s FROM %1$s JOIN %2$s ON %3$s"
                        .formatted(values.name(), table, RowConditions.equal(values.fields(0, fields.size()), fields)));
    }

    private Optional<StagingTable> upserting(TableName table) {
        return Optional.ofNullable(stages.get(table))
                .filter(stage -> stage.upserts().isPresent());
    }

    /** What {@code missingParent} puts into columns of this key, as SQL. */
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
