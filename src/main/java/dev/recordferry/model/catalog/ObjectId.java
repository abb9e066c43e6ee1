package dev.recordferry.model.catalog;

import dev.recordferry.model.TableName;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a schema object within its database.
 *
 * @param kind its SQL keywords in lower case, such as {@code materialized view}
 * @param name its schema and its own name
 * @param on the table or view that it belongs to, as a trigger does
 * @param detail what else tells it from others of its name, such as a function's argument types in parentheses
 */
public record ObjectId(
        String kind,
        TableName name,
        @Nullable TableName on,
        @Nullable String detail) {
    public static final String TABLE = "table";
    public static final String COLUMN = "column";
    public static final String EXTENSION = "extension";

    private static final Pattern STORAGE_OPTION = Pattern.compile("""
            \\w+ options|storage parameters|unlogged table|table access method|replica identity|\
            clustering|storage engine of|\\w+ option of""");

    public static ObjectId of(String kind, TableName name) {
        return new ObjectId(kind, name, null, null);
    }

    public static ObjectId on(String kind, String name, TableName table) {
        return new ObjectId(kind, new TableName(table.schema(), name), table, null);
    }

    /** Whether it only says how its own engine stores a table, which means nothing to another engine. */
    public boolean describesStorage() {
        return STORAGE_OPTION.matcher(kind).matches();
    }

    /** As reports write it: {@code trigger audit on orders}. */
    @Override
    public String toString() {
        boolean plain = on == null || (on.equals(name) && !kind.contains(COLUMN));
        return kind + " " + (plain ? name : name.name() + " on " + on) + (detail == null ? "" : detail);
    }
}
