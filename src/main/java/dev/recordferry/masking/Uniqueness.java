package dev.recordferry.masking;

import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Which columns of a table must stay unique when they are masked. */
record Uniqueness(Table table) {
    /** Whether distinct values of a column, or at a path in it, must stay distinct. */
    boolean binds(String column, String path) {
        return table.key().contains(column)
                || constraints().anyMatch(constraint -> binds(constraint, column, path))
                || table.columns().stream()
                        .anyMatch(computed -> computed.inputs().contains(column)
                                && !computed.name().equals(column)
                                && reads(String.valueOf(computed.generated()), path)
                                && binds(computed.name(), ""));
    }

    /** Whether any number of rows may have NULL there. */
    boolean allowsNulls(String column) {
        return !table.key().contains(column)
                && constraints()
                        .noneMatch(constraint -> constraint.columns().contains(column)
                                && constraint.definition().contains("NULLS NOT DISTINCT"));
    }

    /** The column lists of the unique constraints that have no expression and no predicate. */
    List<List<String>> plainSets() {
        return table.constraints().stream()
                .filter(constraint -> constraint.unique() && constraint.plain())
                .map(Constraint::columns)
                .distinct()
                .toList();
    }

    private boolean binds(Constraint constraint, String column, String path) {
        if (!constraint.columns().contains(column)) {
            return false;
        }
        if (constraint.plain()) {
            // In a unique (id, name), the id may be unique by itself.
            return plainSets().stream()
                    .noneMatch(
                            set -> !set.contains(column) && constraint.columns().containsAll(set));
        }
        String indexed = StringUtils.substringBeforeLast(constraint.definition(), " WHERE ");
        return SqlText.mentions(indexed, column) && reads(indexed, path);
    }

    private static boolean reads(String expression, String path) {
        String field = StringUtils.substringAfterLast(path, '/').toLowerCase(Locale.ROOT);
        return field.isEmpty() || field.contains("*") || SqlText.mentions(expression.toLowerCase(Locale.ROOT), field);
    }

    private Stream<Constraint> constraints() {
        return Stream.concat(
                        table.constraints().stream(),
                        table.partitions().stream().flatMap(partition -> partition.constraints().stream()))
                .filter(constraint -> constraint.unique() || constraint.kind() == Constraint.Kind.EXCLUSION);
    }
}
