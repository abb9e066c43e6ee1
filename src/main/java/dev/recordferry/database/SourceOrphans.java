package dev.recordferry.database;

import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Tells the orphans that the source itself holds, which are copied, from those that a filter or a change on the target
 * causes, which are violations.
 *
 * @param valid the foreign keys that may have such orphans, though the source declares them valid
 * @param notValid those that the source declares NOT VALID
 * @param minRows for each table that is imported whole, how many rows the source has at least
 */
public record SourceOrphans(Set<Key> valid, Set<Key> notValid, Map<TableName, Long> minRows, SourceRows sourceRows) {
    public static final SourceOrphans NONE = new SourceOrphans(Set.of(), Set.of(), Map.of(), new SourceRows() {});

    /** The target's rows that a run leaves alone, while it deletes their parents. */
    public interface Children {
        /** Passes each of them as a line of these columns. */
        void read(List<Column> columns, Consumer<byte[]> each);
    }

    /** What is known of the rows that the source has. */
    public interface SourceRows {
        /** Whether the source has one of these rows. */
        default boolean includeAny(ForeignKey key, Children children) {
            return false;
        }

        /** Whether {@link #includeAny} has found some for this key. */
        default boolean hasFoundOrphans(ForeignKey key) {
            return false;
        }
    }

    /** A foreign key, whatever its name and actions are. */
    public record Key(TableName child, List<String> columns, TableName parent) {
        public static Key of(ForeignKey key) {
            return new Key(key.child(), key.columns(), key.parent());
        }
    }

    public boolean possible(ForeignKey key) {
        return valid.contains(Key.of(key)) || notValid.contains(Key.of(key));
    }

    /** Whether a parent that the target lacks is missing at the source too, given the parent table's rows after the import. */
    public boolean lacksParents(ForeignKey key, LongSupplier parentRows) {
        return possible(key)
                && (sourceRows.hasFoundOrphans(key)
                        || (minRows.containsKey(key.parent()) && parentRows.getAsLong() >= minRows.get(key.parent())));
    }

    /** Whether the source still has some of the children of deleted parents, so that the key's ON DELETE action would lose them. */
    public boolean keepsChildren(ForeignKey key, Children children) {
        return possible(key) && sourceRows.includeAny(key, children);
    }

    /** The start of a sentence for the report. */
    public static String describe(ForeignKey key) {
        return "The source has orphans: rows of " + key.child() + " whose " + String.join(", ", key.columns())
                + " refers to no row of " + key.parent() + ". They are copied as they are";
    }
}
