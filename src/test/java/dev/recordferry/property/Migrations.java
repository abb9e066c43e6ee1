package dev.recordferry.property;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Makes a random schema, and changes it. */
final class Migrations {
    private final Script script;
    private final Dialect dialect;
    private final List<Shape> tables = new ArrayList<>();
    private final List<String> freedNames = new ArrayList<>();

    Migrations(Script script) {
        this.script = script;
        this.dialect = script.dialect;
        for (int left = 2 + script.below(3); left > 0; left--) {
            createTable();
        }
        for (int left = 1 + script.below(5); left > 0; left--) {
            addReference(script.pick(tables));
        }
    }

    List<Shape> tables() {
        return tables;
    }

    void migrate() {
        Shape table = script.pick(tables);
        switch (script.below(9)) {
            case 0 -> addColumn(table);
            case 1 -> dropColumn(table);
            case 2 -> renameColumn(table);
            case 3 -> widenColumn(table);
            case 4 -> addReference(createTable());
            case 5 -> dropTable(table);
            case 6 -> addReference(table);
            case 7 -> script.pickAny(table.references.stream()).ifPresent(key -> dropReference(table, key));
            default -> addUniqueColumn(table);
        }
    }

    private Shape createTable() {
        Shape table = new Shape(freedNames.isEmpty() ? script.newName() : freedNames.remove(0));
        List<String> constraints = new ArrayList<>();
        int keyColumns = script.pick(List.of(0, 1, 1, 1, 2, 2));
        if (keyColumns > 0) {
            List<Shape.Field> key = indexedFields(table, keyColumns, true);
            table.keys.add(key);
            constraints.add("PRIMARY KEY (" + Shape.names(key) + ")");
        }
        for (int left = script.below(3); left > 0; left--) {
            List<Shape.Field> unique = indexedFields(table, script.oneIn(4) ? 2 : 1, script.oneIn(2));
            String timing = script.pick(dialect.timings());
            constraints.add("UNIQUE (" + Shape.names(unique) + ")" + timing);
            if (timing.isEmpty()) {
                table.keys.add(unique);
            }
        }
        for (int left = 1 + script.below(2); left > 0; left--) {
            table.fields.add(new Shape.Field(script.newName(), script.pick(dialect.types()), script.oneIn(3)));
        }
        script.define(
                Stream.concat(script.shuffled(table.fields).stream().map(Shape.Field::definition), constraints.stream())
                        .collect(joining(", ", "CREATE TABLE " + table.name + " (n int NOT NULL, ", ")")));
        tables.add(table);
        if (script.oneIn(2)) {
            addUniqueColumn(table);
        }
        return table;
    }

    private List<Shape.Field> indexedFields(Shape table, int count, boolean required) {
        List<ValueType> types = dialect.types().stream().filter(ValueType::key).toList();
        List<Shape.Field> fields = Stream.generate(
                        () -> new Shape.Field(script.newName(), script.pick(types), required))
                .limit(count)
                .toList();
        table.fields.addAll(fields);
        table.indexed.addAll(fields);
        return fields;
    }

    private void addUniqueColumn(Shape table) {
        Shape.Field field = indexedFields(table, 1, false).get(0);
        alter(table, "ADD COLUMN " + field.definition());
        script.define("CREATE UNIQUE INDEX " + script.newName() + " ON " + table.name + " "
                + script.pick(dialect.uniqueIndexes(field.name, field.type)));
    }

    /**
     * To any table, so cycles and self-references come about. While no table has rows, it may be NOT NULL if the
     * parent's key is: else MariaDB refuses ON UPDATE CASCADE, and a cycle may admit no row at all.
     */
    private void addReference(Shape child) {
        script.pickAny(tables.stream().filter(table -> !table.keys.isEmpty())).ifPresent(parent -> {
            List<Shape.Field> key = script.pick(parent.keys);
            boolean required = script.rowsChanged() == 0
                    && key.stream().allMatch(field -> field.required)
                    && tables.indexOf(parent) <= tables.indexOf(child)
                    && script.oneIn(2);
            List<Shape.Field> fields = key.stream()
                    .map(field -> new Shape.Field(script.newName(), field.type, required))
                    .toList();
            fields.forEach(field -> alter(child, "ADD COLUMN " + field.definition()));
            child.fields.addAll(fields);
            if (script.oneIn(5)) {
                alter(child, "ADD UNIQUE (" + Shape.names(fields) + ")");
                child.indexed.addAll(fields);
                child.keys.add(fields);
            }
            List<String> actions = dialect.actions().stream()
                    .filter(action -> !required || !action.startsWith("SET"))
                    .toList();
            Shape.Reference reference = new Shape.Reference(script.newName(), fields, parent, key);
            alter(
                    child,
                    "ADD CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s%s"
                            .formatted(
                                    reference.name(),
                                    Shape.names(fields),
                                    parent.name,
                                    Shape.names(key),
                                    script.pick(actions),
                                    script.pick(actions),
                                    script.pick(dialect.timings())));
            child.references.add(reference);
        });
    }

    private void dropReference(Shape child, Shape.Reference reference) {
        alter(child, "DROP CONSTRAINT " + reference.name());
        child.references.remove(reference);
    }

    private void addColumn(Shape table) {
        Shape.Field field = new Shape.Field(script.newName(), script.pick(dialect.types()), script.oneIn(3));
        boolean filled = field.required || script.oneIn(2);
        alter(
                table,
                "ADD COLUMN " + field.definition()
                        + (filled ? " DEFAULT " + dialect.literal(script.pick(field.type.values())) : ""));
        table.fields.add(field);
    }

    /** Where the importer follows the definitions, the name may come back at once with another type. */
    private void dropColumn(Shape table) {
        script.pickAny(table.fields.stream()
                        .filter(field -> !table.indexed.contains(field) && !table.refersWith(field)))
                .ifPresent(field -> {
                    alter(table, "DROP COLUMN " + field.name);
                    table.fields.remove(field);
                    if (script.importerDefines() && script.oneIn(3)) {
                        Shape.Field again = new Shape.Field(field.name, script.pick(dialect.types()), false);
                        alter(table, "ADD COLUMN " + again.definition());
                        table.fields.add(again);
                    }
                });
    }

    private void renameColumn(Shape table) {
        script.pickAny(table.fields.stream()).ifPresent(field -> {
            String old = field.name;
            field.name = script.newName();
            alter(table, dialect.rename(old, field));
        });
    }

    private void widenColumn(Shape table) {
        script.pickAny(table.fields.stream()
                        .filter(field -> field.type.wider() != null && !table.refersWith(field) && !referredTo(field)))
                .ifPresent(field -> {
                    field.type = field.type.wider();
                    alter(table, dialect.retype(field.name, field.type));
                });
    }

    private boolean referredTo(Shape.Field field) {
        return tables.stream()
                .flatMap(table -> table.references.stream())
                .anyMatch(reference -> reference.parentFields().contains(field));
    }

    /** Where the importer follows the definitions, the next new table may get its name. */
    private void dropTable(Shape table) {
        if (tables.size() == 1) {
            return;
        }
        tables.remove(table);
        for (Shape child : tables) {
            List.copyOf(child.references).stream()
                    .filter(reference -> reference.parent().equals(table))
                    .forEach(reference -> dropReference(child, reference));
        }
        script.define("DROP TABLE " + table.name);
        if (script.importerDefines() && script.oneIn(2)) {
            freedNames.add(table.name);
        }
    }

    private void alter(Shape table, String clause) {
        script.define("ALTER TABLE " + table.name + " " + clause);
    }
}
