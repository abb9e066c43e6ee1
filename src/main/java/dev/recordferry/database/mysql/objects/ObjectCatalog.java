package dev.recordferry.database.mysql.objects;

import static dev.recordferry.database.mysql.objects.ObjectKind.EVENT;
import static dev.recordferry.database.mysql.objects.ObjectKind.FUNCTION;
import static dev.recordferry.database.mysql.objects.ObjectKind.PACKAGE;
import static dev.recordferry.database.mysql.objects.ObjectKind.PACKAGE_BODY;
import static dev.recordferry.database.mysql.objects.ObjectKind.PROCEDURE;
import static dev.recordferry.database.mysql.objects.ObjectKind.SEQUENCE;
import static dev.recordferry.database.mysql.objects.ObjectKind.TRIGGER;
import static dev.recordferry.database.mysql.objects.ObjectKind.VIEW;
import static java.util.stream.Collectors.toCollection;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Identifiers;
import dev.recordferry.database.schema.DependencyOrder;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObject;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.catalog.SchemaObjects.Omission;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Reads the objects of a connection's database, once. Definitions come from {@code SHOW CREATE}, since those in {@code
 * information_schema} have lost escapes and characters.
 */
public final class ObjectCatalog {
    private static final String OWN_PREFIX = "recordferry_";

    private final Sql sql;
    private final String database;
    private final boolean ignoresCase;
    private final ReadPrivileges privileges;
    private final List<ObjectId> listed = new ArrayList<>();
    private final Map<String, ObjectId> relations;
    private final Map<String, List<ObjectId>> routines = new HashMap<>();
    private final Set<Omission> omitted = new LinkedHashSet<>();
    private final Set<ObjectId> unguarded = new HashSet<>();

    ObjectCatalog(Sql sql) {
        this.sql = sql;
        this.database = Identifiers.database(sql);
        this.ignoresCase = sql.number("SELECT @@lower_case_table_names") != 0;
        this.privileges = new ReadPrivileges(sql);
        this.relations = new TreeMap<>(ignoresCase ? String.CASE_INSENSITIVE_ORDER : Comparator.<String>naturalOrder());
        list();
    }

    /** What travels and what does not. The columns of these tables count among the dependencies. */
    public static SchemaObjects ofSource(Sql sql, List<Table> tables) {
        return new ObjectCatalog(sql).source(tables);
    }

    /** All that the user can read, also those that would not travel. */
    SchemaObjects target() {
        List<SchemaObject> objects = new ArrayList<>();
        for (Definition definition : definitions()) {
            objects.add(object(definition, references(definition), Map.of()));
        }
        return new SchemaObjects(DependencyOrder.of(objects), List.copyOf(omitted));
    }

    /** Of the triggers that were read, those that would fire during an import. */
    Set<ObjectId> unguarded() {
        return unguarded;
    }

    private SchemaObjects source(List<Table> tables) {
        Map<TableName, Table> byName = new HashMap<>();
        tables.forEach(table -> byName.put(table.name(), table));
        List<ObjectKind> unlisted = privileges.unlisted();
        List<SchemaObject> objects = new ArrayList<>();
        for (Definition definition : definitions()) {
            References references = references(definition);
            if (unlisted.contains(PROCEDURE)) {
                addHidden(PROCEDURE, references.procedures);
                addHidden(FUNCTION, storedFunctions(definition, references));
            }
            whyItStays(references)
                    .ifPresentOrElse(
                            reason -> omitted.add(new Omission(definition.id(), reason)),
                            () -> objects.add(object(definition, references, byName)));
        }
        unlisted.forEach(kind -> omitted.add(privileges.unreadable(kind.id(Omission.ANY))));
        sql.texts("SELECT event_name FROM information_schema.events WHERE event_schema = DATABASE() ORDER BY 1")
                .forEach(name -> omitted.add(new Omission(EVENT.id(name), "Scheduled events are never copied.")));
        return new SchemaObjects(DependencyOrder.of(objects), List.copyOf(omitted));
    }

    /** A view is printed with the stored ones quoted, but a trigger is as its author wrote it. */
    private Set<String> storedFunctions(Definition definition, References references) {
        return references.functions.stream()
                .filter(name -> references.storedFunctions.contains(name)
                        || (TRIGGER.matches(definition.id()) && privileges.isStoredFunction(name)))
                .collect(toCollection(TreeSet::new));
    }

    /** A caller shows the names of routines that the server hides. */
    private void addHidden(ObjectKind kind, Set<String> called) {
        for (String name : called) {
            if (routines(name).isEmpty() && !relations.containsKey(name)) {
                addRoutine(kind.id(name));
                omitted.add(privileges.unreadable(kind.id(name)));
            }
        }
    }

    private Optional<String> whyItStays(References references) {
        String remedy = ", so a copy on the source's server would use production's data. Create it by hand if the"
                + " target needs it.";
        if (!references.otherDatabases.isEmpty()) {
            return Optional.of("It names another database, " + Wording.list(references.otherDatabases) + remedy);
        }
        return references.mayBuildSqlFor(database)
                ? Optional.of("It names a database in a string that may run as SQL" + remedy)
                : Optional.empty();
    }

    private void list() {
        sql.forEach("SHOW FULL TABLES", row -> {
            String name = row.getString(1);
            String type = row.getString(2);
            boolean table = !type.equals("VIEW") && !type.equals("SEQUENCE");
            relations.put(name, table ? table(name) : ObjectKind.of(type).id(name));
        });
        relations.values().stream()
                .filter(id ->
                        !id.kind().equals(ObjectId.TABLE) && !id.name().name().startsWith(OWN_PREFIX))
                .forEach(listed::add);
        sql.forEach("""
                SELECT routine_type, routine_name FROM information_schema.routines
                WHERE routine_schema = DATABASE() ORDER BY 1, 2""", row -> {
            ObjectId id = ObjectKind.of(row.getString(1)).id(row.getString(2));
            addRoutine(id);
            listed.add(id);
        });
        sql.forEach("""
                SELECT trigger_name, event_object_table FROM information_schema.triggers
                WHERE event_object_schema = DATABASE()
                ORDER BY event_object_table, action_timing, event_manipulation, action_order""", row -> {
            if (!row.getString(1).startsWith(OWN_PREFIX)) {
                listed.add(ObjectId.on(TRIGGER.label(), row.getString(1), new TableName("", row.getString(2))));
            }
        });
    }

    private List<Definition> definitions() {
        Map<ObjectId, Definition> found = new LinkedHashMap<>();
        for (ObjectId id : listed) {
            String show = "SHOW CREATE " + ObjectKind.of(id).keywords() + " "
                    + Sql.quote(id.name().name());
            try {
                sql.about("the " + id)
                        .list(show, row -> definition(id, row))
                        .get(0)
                        .ifPresentOrElse(
                                definition -> found.put(id, definition), () -> omitted.add(privileges.unreadable(id)));
            } catch (Sql.Failed failed) {
                int code = failed.reason().getErrorCode();
                // The other two say that a routine or a trigger was dropped since it was listed.
                if (!ReadPrivileges.isDenial(failed) && code != 1305 && code != 1360) {
                    throw failed;
                }
                omitted.add(privileges.unreadable(id));
            }
        }
        return List.copyOf(found.values());
    }

    private Optional<Definition> definition(ObjectId id, ResultSet row) throws SQLException {
        if (SEQUENCE.matches(id)) {
            return Optional.of(Definition.parse(id, Definition.VIEW_MODE, "utf8mb4_bin", row.getString(2)));
        }
        String collation = row.getString("collation_connection");
        if (VIEW.matches(id)) {
            return Optional.of(Definition.parse(id, Definition.VIEW_MODE, collation, row.getString(2)));
        }
        String statement = row.getString(3);
        if (statement == null || statement.isEmpty()) {
            return Optional.empty();
        }
        Definition definition = Definition.parse(id, row.getString(2), collation, statement);
        if (TRIGGER.matches(id) && !TriggerGuard.guards(definition.body())) {
            unguarded.add(id);
        }
        return Optional.of(definition.withBody(TriggerGuard.remove(definition.body())));
    }

    private References references(Definition definition) {
        return new References(
                definition.body(),
                definition.sqlMode(),
                name -> ignoresCase ? name.equalsIgnoreCase(database) : name.equals(database),
                name -> relations.containsKey(name) || routines(name).stream().anyMatch(PACKAGE::matches));
    }

    private SchemaObject object(Definition definition, References references, Map<TableName, Table> tables) {
        ObjectId id = definition.id();
        Set<ObjectId> used = new LinkedHashSet<>();
        Stream.ofNullable(id.on()).forEach(on -> used.add(table(on.name())));
        references.relations.forEach(
                name -> Stream.ofNullable(relations.get(name)).forEach(used::add));
        for (ObjectId relation : List.copyOf(used)) {
            Stream.ofNullable(tables.get(relation.name()))
                    .flatMap(table -> table.columnNames().stream())
                    .filter(references.names::contains)
                    .forEach(column -> used.add(ObjectId.on(ObjectId.COLUMN, column, relation.name())));
        }
        references.functions.forEach(name ->
                routines(name).stream().filter(each -> !PROCEDURE.matches(each)).forEach(used::add));
        references.procedures.forEach(name ->
                routines(name).stream().filter(each -> !FUNCTION.matches(each)).forEach(used::add));
        if (PACKAGE_BODY.matches(id)) {
            used.add(PACKAGE.id(id.name().name()));
        }
        used.remove(id);
        return new SchemaObject(
                id, definition.withBody(references.unqualified).statements("CREATE"), List.copyOf(used));
    }

    private void addRoutine(ObjectId id) {
        routines.computeIfAbsent(id.name().name().toLowerCase(Locale.ROOT), name -> new ArrayList<>())
                .add(id);
    }

    private List<ObjectId> routines(String name) {
        return routines.getOrDefault(name.toLowerCase(Locale.ROOT), List.of());
    }

    private static ObjectId table(String name) {
        return ObjectId.of(ObjectId.TABLE, new TableName("", name));
    }
}
