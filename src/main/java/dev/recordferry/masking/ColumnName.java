package dev.recordferry.masking;

import dev.recordferry.model.TableName;
import java.util.regex.Pattern;

/** Names one column of one table. */
record ColumnName(TableName table, String column) {
    private static final Pattern NOT_IN_KEYS = Pattern.compile("[^\\p{L}\\p{N}_$-]");

    /** As a key of the settings has it, with a wildcard for each character that would mean something else there. */
    String inSettings() {
        return (table.inDefaultSchema() ? "" : plain(table.schema()) + ".") + plain(table.name()) + "." + plain(column);
    }

    static String plain(String name) {
        return NOT_IN_KEYS
                .matcher(name)
                .replaceAll(found -> "?".repeat(found.group().length()));
    }

    @Override
    public String toString() {
        return table + "." + column;
    }
}
