package dev.recordferry.database.mysql.apply;

import dev.recordferry.model.ForeignKey.Action;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.apply.TempTables.Temp;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.model.Column;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The statements that change the target's rows. Each first saves the referenced values that it deletes or updates, for
 * {@link CascadedDeletes}.
 */
final class ApplyStatements {
    

    /**
     * Referenced values that a foreign key's parent may no longer have.
     *
     * @param values the old ones; after an update, followed by the new ones
     * @param action what the key does to rows that refer to them
     */
    record Loss(ForeignKey link, Temp values, Action rule, boolean updated) {}

    private final ImportSession bench;
    private final Sql sql;
    private final Deque<Loss> losses = new ArrayDeque<>();

    ApplyStatements(ImportSession bench) {
        this.bench = bench;
        this.sql = bench.sql();
    }

    

    /** Those whose foreign key action is still to be performed. */
    Deque<Loss> losses() {
        return losses;
    }

    long delete(TargetTable place, String from, String where) {
        for (ForeignKey link : bench.tables().foreignKeys().to(place.name())) { note(link, place, List.of(), link.onDelete(), from + " WHERE " + where);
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

    /** Updates the rows that differ from their staged version. */
    long update(StagingTable stage) {
        return stage.key().isEmpty()
                ? 0
                : update(stage.place(), stage.joined(stage.upserts().orElseThrow()), stage.differs(), values(stage));
    }

    /** Saves the referenced values that {@link #update(StagingTable)} would change, without updating anything. */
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

    /** A text key is assigned too, since its letter case may have changed. */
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
        for (ForeignKey link : bench.tables().foreignKeys().to(place.name())) { List<Column> referenced = place.columns(link.referenced());
            List<String> old = place.fields(link.referenced());
            List<String> next = referenced.stream()
                    .map(column -> values.getOrDefault(column.name(), place.field(column.name())))
                    .toList();
            String rows = from + " WHERE " + where;
            if (referenced.stream().anyMatch(column -> column.generated() != null)) {
                // The new value of a generated column is unknown, so it cannot be cascaded.
                note(link, place, List.of(), Action.RESTRICT, rows);
            } else if (!old.equals(next)) {
                String changed = rows + " AND " + RowConditions.equal(old, next) + " IS NOT TRUE";
note(link, place, next, link.onUpdate(), changed);
            }
        }
    }

    private void note(ForeignKey link, TargetTable parent, List<String> next, Action rule, String rows) {
        List<Column> columns = new ArrayList<>(parent.columns(link.referenced()));
        List<String> fields = new ArrayList<>(parent.fields(link.referenced()));
        if (!next.isEmpty()) {
            columns.addAll(parent.columns(link.referenced()));
            fields.addAll(next);
        }
        bench.temps().distinct(columns, link.referenced().size(), fields, rows)
                .ifPresent(values -> losses.add(new Loss(link, values, rule, !next.isEmpty())));
    }
}
