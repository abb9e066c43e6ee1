package dev.recordferry.database.postgres.virtual;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.VirtualTables;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.TableCatalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObjects.Omission;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides which large objects leave the source. All do if nothing else is held back. Otherwise only those do that an
 * exported row refers to in an unmasked column, since any other may belong to what is held back.
 */
record LargeObjectSelection(Sql sql, Relations relations, VirtualTables.Scope scope, Consumer<Omission> omitted) {
    private static final ObjectId ALL = ObjectId.of("large objects in", VirtualTables.LARGE_OBJECTS);
    private static final String OBJECTS = "SELECT FROM pg_catalog.pg_largeobject_metadata m";
    private static final String NONE = "false";
    static final String EXCLUDED = "excluded by the exporter's settings";
    static final int NAMED = 5;

    ExportedObjects select() {
        // Asked first, so that a setting that names them stays valid while there are none.
        Set<ObjectId> excluded = named(scope.excluded());
        Set<ObjectId> trusted = named(scope.trusted());
        if (!sql.exists(OBJECTS)) {
            return ExportedObjects.of(NONE);
        } else if (excluded.contains(ALL)) {
            omitted.accept(new Omission(ALL, EXCLUDED));
            return ExportedObjects.of(NONE);
        }
        ExportedObjects objects = scope.whole() && !scope.masked() && excluded.isEmpty()
                ? ExportedObjects.of("true")
                : referenced(excluded, trusted);
        reportUnreadable(objects.possible());
        return objects;
    }

    boolean selectsAny(String condition) {
        return !condition.equals(NONE) && sql.exists(OBJECTS + " WHERE " + condition + " AND " + LargeObjects.READABLE);
    }

    private static ObjectId id(Table table, Column column) {
        return ObjectId.on("large objects in", column.name(), table.name());
    }

    private Set<ObjectId> named(Predicate<ObjectId> setting) {
        Stream<ObjectId> columns = scope.tables().stream()
                .flatMap(table -> table.columns().stream().map(column -> id(table, column)));
        return Stream.concat(Stream.of(ALL), columns).filter(setting).collect(toSet());
    }

    private ExportedObjects referenced(Set<ObjectId> excluded, Set<ObjectId> trusted) {
        Set<String> oidTypes = oidTypes();
        List<String> queries = new ArrayList<>();
        List<String> reported = new ArrayList<>();
        List<String> certain = new ArrayList<>();
        List<Table> subsetted = new ArrayList<>();
        for (Table table : scope.tables()) {
            List<Column> leaving = new ArrayList<>();
            for (Column column : referringColumns(table, oidTypes, trusted)) {
                ObjectId id = id(table, column);
                if (excluded.contains(id)) {
                    omitted.accept(new Omission(id, EXCLUDED));
                    reported.add(references(table, column));
                } else if (scope.masked() && !trusted.contains(id) && !trusted.contains(ALL)) {
                    omitted.accept(new Omission(
                            id,
                            "masks and filters cannot look into them. If they may leave as they are, add "
                                    + table.name() + "." + column.name() + " to trustedObjects"));
                    reported.add(references(table, column));
                } else {
                    queries.add(references(table, column));
                    leaving.add(column);
                }
            }
            if (!scope.subsetted().test(table.name())) {
                leaving.forEach(column -> certain.add(references(table, column)));
            } else if (!leaving.isEmpty()) {
                subsetted.add(table.withColumns(leaving));
            }
        }
        reported.addAll(queries);
        if (sql.exists(OBJECTS + " WHERE NOT " + among(reported))) {
            omitted.accept(new Omission(
                    ALL,
                    "those stay behind that no exported row refers to in an unmasked column of the type oid, lo or text."
                            + " If a column of another type holds their oids, add its TABLE.COLUMN to trustedObjects"));
        }
        return new ExportedObjects(among(certain), among(queries), subsetted);
    }

    private static String among(List<String> queries) {
        return queries.isEmpty()
                ? NONE
                : "EXISTS (SELECT FROM (" + String.join(" UNION ALL ", queries)
                        + ") referred WHERE referred.loid = m.oid::int8)";
    }

    /** {@code oid}, and the domains and arrays over it, such as {@code lo}, as a column's definition writes them. */
    private Set<String> oidTypes() {
        return Set.copyOf(TableCatalog.qualified(sql, () -> sql.texts("""
                WITH RECURSIVE types (oid) AS (
                    SELECT 'oid'::regtype::oid
                    UNION SELECT t.oid FROM pg_type t JOIN types ON types.oid IN (t.typbasetype, t.typelem) WHERE t.typname <> 'oidvector')
                SELECT format_type(oid, -1) FROM types""")));
    }

    private List<Column> referringColumns(Table table, Set<String> oidTypes, Set<ObjectId> trusted) {
        List<Column> columns = new ArrayList<>();
        List<Column> texts = new ArrayList<>();
        for (Column column : table.columns()) {
            DataType type = column.type();
            boolean named = trusted.contains(id(table, column)) && !trustsAnyColumn(table);
            if (column.withheld()) {
                continue;
            }
            if (oidTypes.contains(type.sql()) || named) {
                columns.add(column);
            } else if (type.holds(DataType.Kind.TEXT) && type.size() == null) {
                texts.add(column);
            }
        }
        columns.addAll(holdingOids(table, texts));
        return columns;
    }

    /** A glob over all columns does not say that a number in any of them is an oid. */
    private boolean trustsAnyColumn(Table table) {
        return scope.trusted().test(ObjectId.on(ALL.kind(), "", table.name()));
    }

    /**
     * Hibernate writes an oid into a text column as digits. A number there may also equal an oid by chance, so a column
     * counts only if most of its numbers are those of large objects.
     */
    private List<Column> holdingOids(Table table, List<Column> texts) {
        if (texts.isEmpty()) {
            return List.of();
        }
        String query = """
                SELECT place FROM (SELECT ARRAY[%s] AS numbers FROM %s) exported, unnest(numbers) WITH ORDINALITY found (number, place)
                LEFT JOIN pg_catalog.pg_largeobject_metadata m ON m.oid::int8 = number
                WHERE number IS NOT NULL GROUP BY place HAVING 2 * count(m.oid) > count(*) ORDER BY place""".formatted(Sql.join(texts, column -> number(Sql.quote(column.name()))), exportedRows(table));
        return sql.about(table.name()).list(query, row -> texts.get(row.getInt(1) - 1));
    }

    private String references(Table table, Column column) {
        String value = column.type().array() ? "unnest(" + Sql.quote(column.name()) + ")" : Sql.quote(column.name());
        return "SELECT " + number("reference") + " AS loid FROM (SELECT " + value + " AS reference FROM "
                + exportedRows(table) + ") exported";
    }

    private static String number(String value) {
        return "CASE WHEN octet_length(%1$s::text) <= 10 AND %1$s::text COLLATE \"C\" ~ '^[1-9][0-9]*$' THEN %1$s::text::int8 END"
                .formatted(value);
    }

    private String exportedRows(Table table) {
        String where = scope.where().get(table.name());
        return relations.get(table.name()).ownRows() + (where == null ? "" : " WHERE (" + where + "\n)");
    }

    private void reportUnreadable(String condition) {
        List<String> oids = sql.texts(unreadable(condition) + " LIMIT " + (NAMED + 1));
        if (!oids.isEmpty()) {
            omitted.accept(new Omission(
                    new ObjectId(ALL.kind(), ALL.name(), null, " (" + named(oids) + ")"),
                    "the exporter's user may not read them. Have an administrator run in psql: " + grant(sql, oids)));
        }
    }

    /** A query for the oids of the objects {@code m} that meet a condition, and that the user may not read. */
    static String unreadable(String condition) {
        return "SELECT m.oid FROM pg_catalog.pg_largeobject_metadata m WHERE %s AND NOT %s ORDER BY 1"
                .formatted(condition, LargeObjects.READABLE);
    }

    static String named(List<String> oids) {
        return oids.stream().limit(NAMED).collect(joining(", ")) + (oids.size() > NAMED ? " and more" : "");
    }

    static String grant(Sql sql, List<String> oids) {
        String user = sql.text("SELECT quote_ident(current_user)");
        return oids.size() <= NAMED
                ? "GRANT SELECT ON LARGE OBJECT " + named(oids) + " TO " + user + ";"
                : "SELECT format('GRANT SELECT ON LARGE OBJECT %s TO %s', oid, " + Sql.literal(user)
                        + ") FROM pg_largeobject_metadata \\gexec";
    }
}
