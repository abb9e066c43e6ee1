package dev.recordferry.database.h2.apply;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.h2.catalog.DataTypes;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.jdbc.Sql;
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

/** The plans of all tables that one {@link RowWriter#apply} concerns. */
final class TargetTables {
    private final Sql sql;
    private final DataTypes types;
    private final WorkTables scratch;
    private final ValueCoercion fit;
    private final WriteSafetyCheck triggers;
    private final Map<TableName, Table> tables;
    private final Map<TableName, TablePlan> plans = new TreeMap<>();
    private final Map<TableName, StagingTable> stages = new TreeMap<>();

    TargetTables(Sql sql, TableCatalog catalog, WorkTables scratch, ValueCoercion fit) {
        this.sql = sql;
        this.types = catalog.types();
        this.scratch = scratch;
        this.fit = fit;
        this.triggers = new WriteSafetyCheck(sql);
        this.tables = catalog.tables();
    }

    DataTypes types() {
        return types;
    }

    WriteSafetyCheck triggers() {
        return triggers;
    }

    StagingTable stage(TableMapping destination) {
        return stages.computeIfAbsent(destination.target().name(), name -> {
            TablePlan plan = new TablePlan(sql, types, scratch, table(name), destination);
            plans.put(name, plan);
            return new StagingTable(sql, this, plan, destination, scratch, fit);
        });
    }

    Collection<StagingTable> stages() {
        return stages.values();
    }

    /** The plans that may change their tables. */
    List<TablePlan> open() {
        return plans.values().stream().filter(TablePlan::isOpen).toList();
    }

    /** The foreign keys by which any table refers to this one. */
    List<ForeignKey> into(TablePlan parent) {
        return tables.values().stream()
                .flatMap(child -> child.foreignKeys().stream()
                        .filter(key -> parent.table().name().equals(key.references()))
                        .map(key -> new ForeignKey(of(child.name()), key, parent)))
                .toList();
    }

    /** A table's own foreign keys, with those of the source that wait to be added. */
    List<ForeignKey> from(TablePlan child) {
        StagingTable stage = stages.get(child.table().name());
        List<Constraint> expected =
                stage == null ? List.of() : stage.destination().target().foreignKeys();
        Map<List<Object>, ForeignKey> references = new LinkedHashMap<>();
        for (Constraint key : Stream.concat(child.table().foreignKeys().stream(), expected.stream())
                .toList()) {
            TableName parent = requireNonNull(key.references());
            if (tables.containsKey(parent)) {
                references.putIfAbsent(List.of(key.columns(), parent), new ForeignKey(child, key, of(parent)));
            }
        }
        return List.copyOf(references.values());
    }

    private TablePlan of(TableName name) {
        triggers.refuse(name, "SELECT");
        return plans.computeIfAbsent(name, absent -> new TablePlan(sql, types, scratch, table(name), null));
    }

    private Table table(TableName name) {
        Table table = tables.get(name);
        if (table == null) {
            throw new FerryException("The table " + name + " vanished from the target. Run the import again.");
        }
        return table;
    }
}
