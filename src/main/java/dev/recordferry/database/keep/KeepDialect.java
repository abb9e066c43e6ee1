package dev.recordferry.database.keep;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** One engine's tables and staged rows, and the SQL in which engines differ. */
public interface KeepDialect {
    /** A table of staged rows. {@code column} gives the quoted name under which the table holds one of the target's columns */
    record Staged(String table, UnaryOperator<String> column) {
        List<String> fields(String alias, List<String> columns) {
            return columns.stream()
                    .map(name -> alias + "." + column.apply(name))
                    .toList();
        }
    }

    /**
     * Rows to delete, and to insert again with other keys.
     *
     * @param where the condition for the old rows, on the table {@linkplain #named under its own name}
     * @param values the new rows' values for {@code columns}, in the work table {@code from}
     */
    record Rewrite(TableName table, String where, List<String> columns, List<String> values, String from) {
        /** An INSERT in standard SQL, which also fills identity columns. */
        public String insert() {
            return "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s"
                    .formatted(Sql.quote(table), Sql.quote(columns), String.join(", ", values), from);
        }
    }

    /** The name of a work table's column. */
    static String column(int index) {
        return "recordferry_" + index;
    }

    /** Those among the tables that the importer may change. */
    Collection<ForeignKey> foreignKeys();

    Table table(TableName name);

    /** The table in a FROM clause, where an alias may follow. */
    String stored(TableName name);

    /** The table in a FROM clause, such that its own name qualifies its columns, as it may in {@code keep}. */
    default String named(TableName name) {
        return stored(name);
    }

    Optional<Staged> upserts(TableName name);

    Optional<Staged> deletes(TableName name);

    /** Whether the table has no key, and its rows are staged for removal. */
    boolean clears(TableName name);

    /** Exempts rows from that removal, by a condition that is made for a row's alias. */
    void exemptFromDelete(TableName name, UnaryOperator<String> condition);

    /** Creates a work table with these {@linkplain #column columns}, the first few indexed, and returns its name. */
    String createWorkTable(List<Column> columns, int indexed);

    /** The condition that these values are pairwise the same, NULLs too. */
    String same(List<String> left, List<String> right);

    /** An expression that CONCAT turns into text without loss. */
    default String printable(String value) {
        return value;
    }

    /**
     * Fires no trigger and no foreign key action.
     *
     * @param dangling the keys by which rows refer to an old key, until the source's row is inserted under it
     */
    void rewrite(List<Rewrite> rewrites, Set<ForeignKey> dangling);
}
