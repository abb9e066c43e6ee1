package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.apply.TempTables.Temp;
import dev.recordferry.database.mysql.catalog.ForeignKey;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.model.Column;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The statements that change the target's rows. Each first notes the values that other rows may refer to. */
final class ApplyStatements {
    /** A column without a default, a failed check on MySQL, and a truncated value: these have no SQLSTATE of their own. */
    private static final Set<Integer> ROW_ERRORS = Set.of(1364, 3819, 1265);

    /**
     * Values that a foreign key's parent may no longer have.
     *
     * @param values the old ones; after an update, followed by the new ones
     * @param rule what the key does to rows that refer to them
     */
    record Loss(ForeignKey link, Temp values, ForeignKey.Rule rule, boolean updated) {}

    private final ImportSession bench;
    private final Sql sql;
    private final Deque<Loss> losses = new ArrayDeque<>();

    ApplyStatements(ImportSession bench) {
        this.bench = bench;
        this.sql = bench.sql();
    }

    /** Throws the failure unless rows are to blame. Then only its statement was undone, and the transaction goes on. */
    static void requireAboutRows(Sql.Failed failed) {
        if (!failed.state().matches("2[23].*")
                && !ROW_ERRORS.contains(failed.reason().getErrorCode())) {
            throw failed;
        }
    }

    /** Those that are yet to be seen to. */
    Deque<Loss> losses() {
        return losses;
    }

    long delete(TargetTable place, String from, String where) {
        for (ForeignKey link : bench.tables().linksTo(place.name())) {
            note(link, place, List.of(), link.onDelete(), from + " WHERE " + where);
        }
        return deleteToPutBack(place, from, where);
    }

    long deleteToPutBack(TargetTable place, String from, String where) {
        String rows = from + " WHERE " + where;
        bench.guards().before("DELETE", place, rows);
        return sql.run("DELETE " + place.alias() + " FROM " + rows);
    }

    long update(TargetTable place, String from, String where, Map<String, String> values) {
        noteUpdate(place, from, where, values);
        bench.guards().before("UPDATE", place, from + " WHERE " + where);
        return sql.run("UPDATE " + from + place.set(values) + " WHERE " + where);
    }

    /** Gives the rows that differ from the staged ones their values. */
    long update(StagingTable stage) {
        return stage.key().isEmpty()
                ? 0
                : update(stage.place(), stage.joined(stage.upserts().orElseThrow()), stage.differs(), values(stage));
    }

    /** Notes what {@link #update(Stage)} would. */
    void noteUpdate(StagingTable stage) {
        if (!stage.key().isEmpty()) {
            noteUpdate(stage.place(), stage.joined(stage.upserts().orElseThrow()), stage.differs(), values(stage));
        }
    }

    long insert(TargetTable place, List<String> columns, List<String> values, String rows) {
        bench.guards().before("INSERT", place, rows);
        return sql.run("INSERT INTO " + place.stored() + " (" + Sql.quote(columns) + ") SELECT "
                + String.join(", ", values) + " FROM " + rows);
    }

    /** The key is assigned too where it is text, whose case may have changed. */
    private static Map<String, String> values(StagingTable stage) {
        Map<String, String> values = new LinkedHashMap<>();
        for (Column column : stage.place().columns(stage.written())) {
            if (RowConditions.isText(column)
                    || !stage.key().contains(column.name())
                    || stage.key().containsAll(stage.written())) {
                values.put(column.name(), stage.field(column.name()));
            }
        }
        return values;
    }

    private void noteUpdate(TargetTable place, String from, String where, Map<String, String> values) {
        for (ForeignKey link : bench.tables().linksTo(place.name())) {
            List<Column> referenced = place.columns(link.referenced());
            List<String> old = place.fields(link.referenced());
            List<String> next = referenced.stream()
                    .map(column -> values.getOrDefault(column.name(), place.field(column.name())))
                    .toList();
            String rows = from + " WHERE " + where;
            if (referenced.stream().anyMatch(column -> column.generated() != null)) {
                // What it will become is not known, so no rule can follow it.
                note(link, place, List.of(), ForeignKey.Rule.RESTRICT, rows);
            } else if (!old.equals(next)) {
                note(
                        link,
                        place,
                        next,
                        link.onUpdate(),
                        rows + " AND " + RowConditions.equal(old, next) + " IS NOT TRUE");
            }
        }
    }

    private void note(ForeignKey link, TargetTable parent, List<String> next, ForeignKey.Rule rule, String rows) {
        List<Column> columns = new ArrayList<>(parent.columns(link.referenced()));
        List<String> fields = new ArrayList<>(parent.fields(link.referenced()));
        if (!next.isEmpty()) {
            columns.addAll(parent.columns(link.referenced()));
            fields.addAll(next);
        }
        bench.temps()
                .fill(
                        columns,
                        link.referenced().size(),
                        "SELECT DISTINCT " + String.join(", ", fields) + " FROM " + rows)
                .ifPresent(values -> losses.add(new Loss(link, values, rule, !next.isEmpty())));
    }
}
