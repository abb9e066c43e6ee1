package dev.recordferry.database.postgres.objects;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObject;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.catalog.SchemaObjects.Omission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The schema objects of a database, read with no privilege beyond that of connecting. Their statements qualify every
 * name outside pg_catalog, and are meant to run with that schema alone on the search path.
 */
public final class ObjectCatalog {
    private static final String SETTINGS = """
            SAVEPOINT object_catalog; SET LOCAL search_path = pg_catalog;
            SELECT set_config('lock_timeout', '1min', true) WHERE current_setting('lock_timeout') = '0'""";

    private static final String SCHEMAS = """
            SELECT oid, ARRAY['CREATE SCHEMA IF NOT EXISTS ' || quote_ident(nspname)] FROM pg_namespace
            WHERE oid = ANY (${oids}) AND nspname <> 'public'""";

    private static final String[] NEVER_CARRIED = {
        "foreign data wrapper",
        "server",
        "foreign table",
        "user mapping",
        "publication",
        "subscription",
        "event trigger"
    };

    private static final String[] NEED_SERVER_CODE = {
        "base type", "language", "access method", "transform", "security labels"
    };

    private final Map<ObjectId, Definition> definitions;
    private final SchemaObjects objects;

    private ObjectCatalog(Sql sql, Predicate<TableName> exported, SchemaObjects previous) {
        Inventory inventory = new Inventory(sql);
        Definitions read = new Definitions(sql, inventory, new LockedRelations(sql, inventory, exported, previous));
        read.objects(SCHEMAS, "schema");
        Routines.read(read);
        Operators.read(read);
        TextSearch.read(read);
        Views.read(read);
        Triggers.read(read);
        RowSecurity.read(read);
        StorageOptions.read(read, sql.number("SELECT current_setting('server_version_num')::int / 10000"));
        ColumnDetails.read(read);
        GeneratedNames.read(read);
        Comments.read(sql, read);
        definitions = read.found();
        DependencyOrder order = sort(inventory);
        if (!order.inCycles().isEmpty()) {
            Views.breakCycles(sql, read, order.inCycles());
            order = sort(inventory);
        }
        objects = new SchemaObjects(without(read.dropped(), order.sorted()), omitted(inventory));
    }

    /** Needs a transaction. It keeps no lock, and waits for one at most as long as lock_timeout says, or a minute. */
    public static ObjectCatalog read(Sql sql) {
        return read(sql, table -> true, SchemaObjects.NONE);
    }

    /**
     * For an export. Where a lock is in the way, an object keeps its previous statements, or gets none if it needs a
     * table that is not exported.
     */
    public static ObjectCatalog read(Sql sql, Predicate<TableName> exported, SchemaObjects previous) {
        sql.run(SETTINGS);
        ObjectCatalog catalog = new ObjectCatalog(sql, exported, previous);
        sql.run("ROLLBACK TO object_catalog; RELEASE object_catalog");
        return catalog;
    }

    public SchemaObjects objects() {
        return objects;
    }

    /** The statements that drop one of these objects, or reset it if it is a comment or a setting. None cascades. */
    public List<String> dropStatements(ObjectId id) {
        return requireNonNull(definitions.get(id)).drop();
    }

    private DependencyOrder sort(Inventory inventory) {
        // A statement that names an index or a constraint must wait until that has been given its name.
        Map<ObjectId, ObjectId> names = GeneratedNames.byNamed(definitions.keySet());
        List<SchemaObject> unsorted = new ArrayList<>();
        definitions.forEach((id, definition) -> {
            List<ObjectId> dependsOn = inventory.resolve(definition.needs()).stream()
                    .flatMap(other -> Stream.of(other, names.getOrDefault(other, other)))
                    .filter(other -> !other.equals(id) && !isColumnOf(id, other))
                    .distinct()
                    .toList();
            unsorted.add(new SchemaObject(id, definition.create(), dependsOn));
        });
        return new DependencyOrder(unsorted);
    }

    private static boolean isColumnOf(ObjectId view, ObjectId other) {
        return view.kind().endsWith("view") && view.on() == null && view.name().equals(other.on());
    }

    /** Leaves out the dependents of the dropped objects too. */
    private static List<SchemaObject> without(List<ObjectId> dropped, List<SchemaObject> sorted) {
        Set<ObjectId> gone = new HashSet<>(dropped);
        List<SchemaObject> remaining = new ArrayList<>();
        for (SchemaObject object : sorted) {
            if (object.dependsOn().stream().anyMatch(gone::contains)) {
                gone.add(object.id());
            } else {
                remaining.add(object);
            }
        }
        return remaining;
    }

    private static List<Omission> omitted(Inventory inventory) {
        String external = "objects of this kind are never copied, since they could reach other systems";
        String compiled = "it needs code on the server and belongs to no extension, so an administrator must create it";
        return Stream.concat(omit(inventory, NEVER_CARRIED, external), omit(inventory, NEED_SERVER_CODE, compiled))
                .sorted(comparing(Omission::id, DependencyOrder.BY_NAME))
                .toList();
    }

    private static Stream<Omission> omit(Inventory inventory, String[] kinds, String reason) {
        return inventory.ofKind(kinds).stream()
                .map(address ->
                        new Omission(inventory.find(address).orElseThrow().id(), reason));
    }
}
