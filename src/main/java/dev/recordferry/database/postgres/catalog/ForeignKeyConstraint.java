package dev.recordferry.database.postgres.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations.Relation;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.ForeignKey.Action;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A foreign key's row in {@code pg_constraint}. It may be declared on a partition, or refer to one.
 *
 * @param key names the root tables, not the partitions
 * @param on the table or partition that has it
 * @param to the table or partition that it refers to
 * @param partitionCondition the condition that a row of the child belongs to {@code on}
 */
public record ForeignKeyConstraint(
        String name,
        ForeignKey key,
        Relation on,
        Relation to,
        String definition,
        String partitionCondition,
        boolean enforced) {

    public static List<ForeignKeyConstraint> all(Sql sql, Relations relations) {
        String query = """
                SELECT conname, conrelid, %s, confrelid, %s, confdeltype, confupdtype, pg_get_constraintdef(oid),
                       coalesce(pg_get_partition_constraintdef(conrelid), 'true'),
                       to_jsonb(c) ->> 'conenforced' IS DISTINCT FROM 'false', to_jsonb(c) ->> 'conperiod' = 'true'
                FROM pg_constraint c WHERE contype = 'f' AND conparentid = 0 ORDER BY conrelid, conname""".formatted(
                TableCatalog.columnNames("conrelid", "conkey"), TableCatalog.columnNames("confrelid", "confkey"));
        return TableCatalog.qualified(sql, () -> sql.list(query, row -> read(row, relations))).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** The condition that a child row refers to a parent row, given their aliases. */
    public String joins(String childRow, String parentRow) {
        return ForeignKeys.joins(key, childRow, parentRow);
    }

    private static Optional<ForeignKeyConstraint> read(ResultSet row, Relations relations) throws SQLException {
        Relation on = relations.find(row.getLong(2)).orElse(null);
        Relation to = relations.find(row.getLong(4)).orElse(null);
        if (on == null || to == null) {
            return Optional.empty();
        }
        ForeignKey key = new ForeignKey(
                relations.root(on).name(),
                Relations.texts(row, 3),
                relations.root(to).name(),
                Relations.texts(row, 5),
                action(row.getString(6)),
                action(row.getString(7)),
                row.getBoolean(11));
        return Optional.of(new ForeignKeyConstraint(
                row.getString(1), key, on, to, row.getString(8), row.getString(9), row.getBoolean(10)));
    }

    private static Action action(String letter) {
        return switch (letter) {
            case "r" -> Action.RESTRICT;
            case "c" -> Action.CASCADE;
            case "n" -> Action.SET_NULL;
            case "d" -> Action.SET_DEFAULT;
            default -> Action.NO_ACTION;
        };
    }
}
