package dev.recordferry.masking;

import dev.recordferry.model.AppliedMask;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which columns need no line: booleans, integer keys and references, and columns that take their values from another.
 *
 * @param last null if no run had masks yet
 */
record Exemptions(Decisions decisions, @Nullable LastRun last) {
    /** For a column that has no line of its own. */
    boolean cover(Table table, Column column) {
        ColumnName name = new ColumnName(table.name(), column.name());
        List<ColumnName> origins = decisions.lineage(name).stream()
                .filter(other -> !other.equals(name))
                // In a cycle of references, someone must have a line.
                .filter(other -> decisions.decided(other)
                        || (decisions.table(other.table()).isPresent()
                                && !decisions.lineage(other).contains(name)))
                .toList();
        if (wasMasked(name)) {
            // Unless the mask was its own, the key's line says what becomes of it.
            return origins.stream()
                    .anyMatch(key ->
                            wasMasked(key) || decisions.table(key.table()).isEmpty());
        }
        return !origins.isEmpty() || (harmless(table, column) && !renamed(table, column));
    }

    /** Neither a unique index nor the setting {@code key} counts, since these often hold a person's number. */
    private static boolean harmless(Table table, Column column) {
        DataType type = column.type();
        return type.holds(DataType.Kind.BOOLEAN)
                || Spelling.flag(type)
                || type.sql().equals("bit(1)")
                || (type.holds(DataType.Kind.INTEGER)
                        && Stream.concat(
                                        table.foreignKeys().stream(),
                                        table.constraints().stream()
                                                .filter(key -> key.kind() == Constraint.Kind.PRIMARY_KEY))
                                .anyMatch(key -> key.columns().contains(column.name()))
                        && Hints.of(table, column).isEmpty());
    }

    private boolean wasMasked(ColumnName name) {
        return last != null
                && last.masksOf(name.table()).stream()
                        .anyMatch(mask -> mask.column().equals(name.column()) && hides(mask));
    }

    private static boolean hides(AppliedMask mask) {
        return !mask.rule().equals(Rules.KEEP) && mask.group() == null;
    }

    /** Whether it may be a column of the last run that was masked or needed a line, under another name. */
    private boolean renamed(Table table, Column column) {
        if (last == null) {
            return false;
        }
        Optional<Table> earlier = last.catalog().table(table.name());
        if (earlier.isEmpty()) {
            return last.catalog().tables().stream()
                    .filter(old -> decisions.table(old.name()).isEmpty())
                    .anyMatch(old -> old.columns().stream().anyMatch(gone -> maskedAlike(old.name(), gone, column)));
        }
        Table old = earlier.get();
        boolean numbered = last.sameSource() && column.number() > 0;
        return !last.had(earlier, column)
                && old.columns().stream()
                        .filter(gone -> numbered
                                ? gone.number() == column.number()
                                : table.column(gone.name()).isEmpty())
                        .anyMatch(gone -> maskedAlike(old.name(), gone, column)
                                || ((numbered || gone.type().equals(column.type())) && !harmless(old, gone)));
    }

    private boolean maskedAlike(TableName table, Column gone, Column column) {
        return gone.type().kind() == column.type().kind() && wasMasked(new ColumnName(table, gone.name()));
    }
}
