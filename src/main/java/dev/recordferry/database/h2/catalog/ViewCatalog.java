package dev.recordferry.database.h2.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.schema.DependencyOrder;
import dev.recordferry.database.schema.ViewChanges;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObject;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.catalog.SchemaObjects.Omission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Reads a database's views, and lists the objects that never travel. Views name the default schema {@code PUBLIC}, in
 * whichever letter case the database has it, so that those of two databases can be compared.
 */
public record ViewCatalog(Sql sql) {
    /** H2 prints every name in quotes. Strings and unqualified names are matched in order to skip them. */
    private static final Pattern NAME = Pattern.compile("'[^']*+'|((?:\"[^\"]*+\")++)(?:\\.((?:\"[^\"]*+\")++))?");

    private static final String VIEWS = """
            SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION, STATUS = 'VALID' FROM INFORMATION_SCHEMA.VIEWS
            WHERE UPPER(TABLE_SCHEMA) NOT IN ('INFORMATION_SCHEMA', 'PG_CATALOG') ORDER BY 1, 2""";

    private static final String COLUMNS = """
            SELECT COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS
            WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ORDER BY ORDINAL_POSITION""";

    private static final String OTHERS = """
            SELECT DISTINCT TRIGGER_SCHEMA, TRIGGER_NAME, 'trigger', EVENT_OBJECT_TABLE FROM INFORMATION_SCHEMA.TRIGGERS
              WHERE JAVA_CLASS IS NULL OR JAVA_CLASS NOT LIKE 'dev.recordferry.database.%'
            UNION SELECT ROUTINE_SCHEMA, ROUTINE_NAME, 'function', NULL FROM INFORMATION_SCHEMA.ROUTINES
              WHERE UPPER(ROUTINE_SCHEMA) <> 'PG_CATALOG'
            UNION SELECT TABLE_SCHEMA, TABLE_NAME, 'foreign table', NULL FROM INFORMATION_SCHEMA.TABLES
              WHERE STORAGE_TYPE = 'TABLE LINK'
            ORDER BY 3, 1, 2""";

    private record View(TableName name, String query, boolean valid) {}

    /** With {@code withInvalid}, a view that no longer compiles counts as carried, as it must on a target. */
    public SchemaObjects read(boolean withInvalid) {
        List<Omission> omitted = new ArrayList<>(InformationSchema.list(sql, OTHERS, row -> {
            TableName name = TableCatalog.name(row, 1);
            TableName on = row.getString(4) == null ? null : new TableName(name.schema(), row.getString(4));
            return new Omission(
                    new ObjectId(row.getString(3), name, on, null), "of H2's objects, only views are copied");
        }));
        List<View> views = InformationSchema.list(
                sql, VIEWS, row -> new View(TableCatalog.name(row, 1), row.getString(3), row.getBoolean(4)));
        if (views.isEmpty()) {
            return new SchemaObjects(List.of(), omitted);
        }
        Map<String, ObjectId> named = new HashMap<>();
        new TableCatalog(sql).names().forEach(name -> named.put(Sql.quote(name), ObjectId.of(ObjectId.TABLE, name)));
        omitted.stream()
                .map(Omission::id)
                .filter(id -> id.on() == null)
                .forEach(id -> named.put(Sql.quote(id.name()), id));
        views.forEach(view -> named.put(Sql.quote(view.name()), id(view)));
        List<SchemaObject> carried = new ArrayList<>();
        for (View view : views) {
            if (view.valid() || withInvalid) {
                carried.add(object(view, named));
            } else {
                omitted.add(new Omission(id(view), "invalid at the source"));
            }
        }
        return new SchemaObjects(DependencyOrder.of(carried), omitted);
    }

    /** A statement with another name for the default schema. Its strings stay as they are. */
    public static String withDefaultSchema(String statement, String schema) {
        return NAME.matcher(statement)
                .replaceAll(name -> name.group(2) != null && name.group(1).equalsIgnoreCase("\"PUBLIC\"")
                        ? "\"" + schema + "\".$2"
                        : "$0");
    }

    private SchemaObject object(View view, Map<String, ObjectId> named) {
        TableName name = view.name();
        List<String> columns = InformationSchema.texts(sql, COLUMNS, name.schema(), name.name());
        String statement = "CREATE OR REPLACE VIEW " + Sql.quote(name)
                + (columns.isEmpty() ? "" : "(" + Sql.quote(columns) + ")") + " AS\n" + view.query();
        List<ObjectId> needed = NAME.matcher(view.query())
                .results()
                .map(found -> named.get(found.group()))
                .filter(Objects::nonNull)
                .filter(id -> !id.equals(id(view)))
                .distinct()
                .toList();
        return new SchemaObject(id(view), List.of(withDefaultSchema(statement, "PUBLIC")), needed);
    }

    private static ObjectId id(View view) {
        TableName name = view.name();
        return ObjectId.of(ViewChanges.VIEW, name.inDefaultSchema() ? new TableName("PUBLIC", name.name()) : name);
    }
}
