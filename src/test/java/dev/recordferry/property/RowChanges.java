package dev.recordferry.property;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Changes the source's rows at random. What its constraints refuse is simply not done. */
final class RowChanges {
    private static final int MOST_ROWS = 16;

    private final Script script;
    private final List<Shape> tables;

    RowChanges(Script script, List<Shape> tables) {
        this.tables = tables;
        this.script = script;
    }

    void change(Shape table) {
        switch (script.below(20)) {
            case 0, 1, 2 -> attempt("DELETE FROM " + table.name + anyRow(table));
            case 3, 4 -> update(table, table.fields);
            case 5, 6, 7 -> update(table, table.indexed);
            case 8, 9, 10 -> script.pickAny(table.references.stream()).ifPresent(key -> repoint(table, key));
            case 11, 12, 13 -> script.pickAny(table.indexed.stream()).ifPresent(field -> swap(table, field));
            case 14 -> {
                if (script.oneIn(2)) {
                    attempt(script.dialect.truncate(table.name));
                } else {
                    attempt("INSERT INTO " + table.name + " SELECT * FROM " + table.name + anyRow(table));
                }
            }
            default -> insert(table);
        }
    }

    void insert(Shape table) {
        List<String> taken = numbers(table);
        Optional<String> number = script.pickAny(
                IntStream.range(0, MOST_ROWS).mapToObj(Integer::toString).filter(not(taken::contains)));
        for (int tries = 0; tries < 4 && number.isPresent(); tries++) {
            Map<Shape.Field, String> row = new LinkedHashMap<>();
            table.fields.forEach(field -> row.put(field, value(field)));
            for (Shape.Reference reference : table.references) {
                if (reference.parent().equals(table) && (taken.isEmpty() || script.oneIn(4))) {
                    for (int i = 0; i < reference.fields().size(); i++) {
                        row.put(
                                reference.fields().get(i),
                                row.get(reference.parentFields().get(i)));
                    }
                } else {
                    row.putAll(anyParent(reference));
                }
            }
            String columns =
                    row.keySet().stream().map(field -> ", " + field.name).collect(joining());
            String values = row.values().stream().map(value -> ", " + value).collect(joining());
            if (attempt("INSERT INTO %s (n%s) VALUES (%s%s)".formatted(table.name, columns, number.get(), values))) {
                return;
            }
        }
    }

    private void update(Shape table, List<Shape.Field> fields) {
        script.pickAny(fields.stream())
                .ifPresent(field -> set(table, field.name + " = " + value(field), anyRow(table)));
    }

    private void repoint(Shape table, Shape.Reference reference) {
        String assignments = anyParent(reference).entrySet().stream()
                .map(entry -> entry.getKey().name + " = " + entry.getValue())
                .collect(joining(", "));
        set(table, assignments, anyRow(table));
    }

    /** Two or three values that rows hold go round by way of one that none holds. */
    private void swap(Shape table, Shape.Field field) {
        List<String> held = new ArrayList<>();
        List<String> free = new ArrayList<>();
        for (String value : script.shuffled(field.type.values())) {
            String literal = script.dialect.literal(value);
            boolean absent = script.query("SELECT n FROM " + table.name + " WHERE " + field.name + " = " + literal)
                    .isEmpty();
            (absent ? free : held).add(literal);
        }
        if (free.isEmpty() || held.size() < 2) {
            return;
        }
        List<String> ring = new ArrayList<>(held.subList(0, Math.min(held.size(), 2 + script.below(2))));
        ring.add(0, free.get(0));
        ring.add(free.get(0));
        for (int i = 1; i < ring.size(); i++) {
            set(table, field.name + " = " + ring.get(i - 1), " WHERE " + field.name + " = " + ring.get(i));
        }
    }

    private void set(Shape table, String assignments, String where) {
        attempt("UPDATE " + table.name + " SET " + assignments + where);
    }

    /** H2 lets a row that refers to itself change its key and become an orphan, which no target could take. */
    private boolean attempt(String statement) {
        return script.attempt(
                statement,
                () -> tables.stream()
                        .flatMap(table -> table.references.stream().map(reference -> reference.orphans(table)))
                        .allMatch(orphans -> script.query(orphans).isEmpty()));
    }

    /** For each column of a reference, SQL for its value in one parent row. */
    private Map<Shape.Field, String> anyParent(Shape.Reference reference) {
        String from = " FROM " + reference.parent().name + anyRow(reference.parent());
        Map<Shape.Field, String> values = new LinkedHashMap<>();
        for (int i = 0; i < reference.fields().size(); i++) {
            Shape.Field field = reference.fields().get(i);
            String parents = "(SELECT " + reference.parentFields().get(i).name + from + " LIMIT 1)";
            values.put(field, !field.required && script.oneIn(8) ? "NULL" : parents);
        }
        return values;
    }

    private String value(Shape.Field field) {
        return !field.required && script.oneIn(4) ? "NULL" : script.dialect.literal(script.pick(field.type.values()));
    }

    private String anyRow(Shape table) {
        return " WHERE n = " + script.pickAny(numbers(table).stream()).orElse("0");
    }

    private List<String> numbers(Shape table) {
        return script.query("SELECT n FROM " + table.name + " ORDER BY n");
    }
}
