package dev.recordferry.database.postgres.catalog;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A foreign key of the target.
 *
 * @param on the table or partition that has it
 * @param child the table that {@code on} is, or is part of
 * @param to the table or partition that it refers to
 * @param parent the table that {@code to} is, or is part of
 * @param onDelete the catalog's letter: {@code a} no action, {@code r} restrict, {@code c} cascade, {@code n} set null, {@code d} set default
 * @param within which of the child's rows it holds for, as a condition
 * @param enforced false if the server neither checks it nor acts on it
 * @param temporal whether its last column is a PERIOD
 */
public record ForeignKey(
        String name,
        Relations.Relation on,
        TableName child,
        List<String> columns,
        Relations.Relation to,
        TableName parent,
        List<String> referenced,
        char onDelete,
        char onUpdate,
        String definition,
        String within,
        boolean enforced,
        boolean temporal) {

    public static List<ForeignKey> all(Sql sql, Relations relations) {
        return TableCatalog.qualified(
                        sql,
                        () -> sql.list(
                                """
                SELECT conname, conrelid, %s, confrelid, %s, confdeltype, confupdtype, pg_get_constraintdef(oid),
                       coalesce(pg_get_partition_constraintdef(conrelid), 'true'),
                       to_jsonb(c) ->> 'conenforced' IS DISTINCT FROM 'false', to_jsonb(c) ->> 'conperiod' = 'true'
                FROM pg_constraint c WHERE contype = 'f' AND conparentid = 0 ORDER BY conrelid, conname""".formatted(
                                                TableCatalog.names("conrelid", "conkey"),
                                                TableCatalog.names("confrelid", "confkey")),
                                row -> {
                                    Optional<Relations.Relation> on = relations.find(row.getLong(2));
                                    Optional<Relations.Relation> to = relations.find(row.getLong(4));
                                    return on.isEmpty() || to.isEmpty()
                                            ? Optional.<ForeignKey>empty()
                                            : Optional.of(new ForeignKey(
                                                    row.getString(1),
                                                    on.get(),
                                                    relations.root(on.get()).name(),
                                                    Relations.texts(row, 3),
                                                    to.get(),
                                                    relations.root(to.get()).name(),
                                                    Relations.texts(row, 5),
                                                    row.getString(6).charAt(0),
                                                    row.getString(7).charAt(0),
                                                    row.getString(8),
                                                    row.getString(9),
                                                    row.getBoolean(10),
                                                    row.getBoolean(11)));
                                }))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** Whether anything but a check at the end of the statement happens when a parent row goes or changes. */
    public boolean acts() {
        return onDelete != 'a' || onUpdate != 'a';
    }

    /** Whether it changes child rows. */
    public boolean writes() {
        return "cnd".indexOf(onDelete) >= 0 || "cnd".indexOf(onUpdate) >= 0;
    }

    /** The condition that a child row refers to a parent row, given their aliases. */
    public String joins(String childRow, String parentRow) {
        return match().joins(childRow, parentRow);
    }

    public static <T> T qualified(Sql sql, java.util.function.Supplier<T> reading) {
        return TableCatalog.qualified(sql, reading);
    }

    public KeyMatch match() {
        return new KeyMatch(columns, referenced, temporal);
    }

    public static String equal(String one, List<String> ofOne, String other, List<String> ofOther) {
        return IntStream.range(0, ofOne.size())
                .mapToObj(i -> one + "." + Sql.quote(ofOne.get(i)) + " = " + other + "." + Sql.quote(ofOther.get(i)))
                .collect(joining(" AND "));
    }

    public static String allSet(String row, List<String> columns) {
        return columns.stream()
                .map(column -> row + "." + Sql.quote(column) + " IS NOT NULL")
                .collect(joining(" AND "));
    }
}
