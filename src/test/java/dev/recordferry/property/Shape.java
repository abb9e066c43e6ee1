package dev.recordferry.property;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What the generator remembers of a table. All names are quoted. Beside its fields it has a column {@code n}, by which
 * statements pick rows.
 */
final class Shape {
    /** A column, which keeps its identity through migrations. */
    static final class Field {
        String name;
        ValueType type;
        final boolean required;

        Field(String name, ValueType type, boolean required) {
            this.name = name;
            this.type = type;
            this.required = required;
        }

        String definition() {
            return name + " " + type.sql() + (required ? " NOT NULL" : "");
        }
    }

    /** A foreign key. */
    record Reference(String name, List<Field> fields, Shape parent, List<Field> parentFields) {
        /** A query for the rows whose parent is missing. */
        String orphans(Shape child) {
            String set = fields.stream()
                    .map(field -> "c." + field.name + " IS NOT NULL")
                    .collect(joining(" AND "));
            String joined = IntStream.range(0, fields.size())
                    .mapToObj(i -> "c." + fields.get(i).name + " = p." + parentFields.get(i).name)
                    .collect(joining(" AND "));
            return "SELECT n FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s)"
                    .formatted(child.name, set, parent.name, joined);
        }
    }

    final String name;
    final List<Field> fields = new ArrayList<>();
    /** The primary key and the unique constraints that a foreign key can refer to. */
    final List<List<Field>> keys = new ArrayList<>();
    /** The fields of any key, unique constraint or index. */
    final List<Field> indexed = new ArrayList<>();

    final List<Reference> references = new ArrayList<>();

    Shape(String name) {
        this.name = name;
    }

    boolean refersWith(Field field) {
        return references.stream().anyMatch(reference -> reference.fields().contains(field));
    }

    static String names(List<Field> fields) {
        return fields.stream().map(field -> field.name).collect(joining(", "));
    }
}
