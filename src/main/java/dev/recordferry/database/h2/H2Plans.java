package dev.recordferry.database.h2;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.Destination;
import dev.recordferry.database.Sql;
import dev.recordferry.database.Writer;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The plans of all tables that one {@link Writer#apply} concerns. */
final class H2Plans {
    private final Sql sql;
    private final H2Types types;
    private final H2Scratch scratch;
    private final H2Fit fit;
    private final H2Triggers triggers;
    private final Map<TableName, Table> tables;
    private final Map<TableName, H2Plan> plans = new TreeMap<>();
    private final Map<TableName, H2Stage> stages = new TreeMap<>();

    H2Plans(Sql sql, H2Catalog catalog, H2Scratch scratch, H2Fit fit) {
        this.sql = sql;
        this.types = catalog.types();
        this.scratch = scratch;
        this.fit = fit;
        this.triggers = new H2Triggers(sql);
        this.tables = catalog.tables();
    }

    H2Types types() {
        return types;
    }

    H2Triggers triggers() {
        return triggers;
    }

    H2Stage stage(Destination destination) {
        return stages.computeIfAbsent(destination.target().name(), name -> {
            H2Plan plan = new H2Plan(sql, types, scratch, table(name), destination);
            plans.put(name, plan);
            return new H2Stage(sql, this, plan, destination, scratch, fit);
        });
    }

    Collection<H2Stage> stages() {
        return stages.values();
    }

    /** The plans that may change their tables. */
    List<H2Plan> open() {
        return plans.values().stream().filter(H2Plan::isOpen).toList();
    }

    /** The foreign keys by which any table refers to this one. */
    List<H2Reference> into(H2Plan parent) {
        return tables.values().stream()
                .flatMap(child -> child.foreignKeys().stream()
                        .filter(key -> parent.table().name().equals(key.references()))
                        .map(key -> new H2Reference(of(child.name()), key, parent)))
                .toList();
    }

    /** A table's own foreign keys, with those of the source that wait to be added. */
    List<H2Reference> from(H2Plan child) {
        H2Stage stage = stages.get(child.table().name());
        List<Constraint> expected =
                stage == null ? List.of() : stage.destination().target().foreignKeys();
        Map<List<Object>, H2Reference> references = new LinkedHashMap<>();
        for (Constraint key : Stream.concat(child.table().foreignKeys().stream(), expected.stream())
                .toList()) {
            TableName parent = requireNonNull(key.references());
            if (tables.containsKey(parent)) {
                references.putIfAbsent(List.of(key.columns(), parent), new H2Reference(child, key, of(parent)));
            }
        }
        return List.copyOf(references.values());
    }

    private H2Plan of(TableName name) {
        triggers.refuse(name, "SELECT");
        return plans.computeIfAbsent(name, absent -> new H2Plan(sql, types, scratch, table(name), null));
    }

    private Table table(TableName name) {
        Table table = tables.get(name);
        if (table == null) {
            throw new FerryException("The table " + name + " vanished from the target. Run the import again.");
        }
        return table;
    }
}
