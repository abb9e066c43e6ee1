package dev.recordferry.model;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table. Expressions are in the SQL of the table's engine.
 *
 * @param number the engine's own number for it, which a rename keeps; 0 if it has none
 * @param generated the expression that computes it, if it is a generated column
 * @param inputs the columns that {@code generated} reads
 * @param identity {@code ALWAYS} or {@code BY DEFAULT}, if it is an identity column
 * @param sequence the sequence that numbers new rows, through the identity or the default
 * @param withheld whether the exporter sends NULL in place of its values, which a target must not write
 */
public record Column(
        String name,
        int number,
        DataType type,
        boolean nullable,
        @Nullable String collation,
        @Nullable String defaultValue,
        @Nullable String generated,
        List<String> inputs,
        @Nullable String identity,
        @Nullable TableName sequence,
        boolean withheld) {

    /** A nullable column with nothing but a name and a type. */
    public static Column of(String name, DataType type) {
        return new Column(name, 0, type, true, null, null, null, List.of(), null, null, false);
    }

    public Column withhold() {
        return new Column(
                name, number, type, nullable, collation, defaultValue, generated, inputs, identity, sequence, true);
    }

    /** Whether equal values are always equal as text too, unlike 1.5 and 1.50, or texts under a collation that ignores case. */
    public boolean spelledOneWay() {
        return switch (type.kind()) {
            case BOOLEAN, INTEGER, UUID, DATE, TIME, TIMESTAMP, BINARY, ENUM -> true;
            case TEXT -> collation == null && type.sql().matches("(?i)text|character varying.*");
            default -> false;
        };
    }
}
