package dev.recordferry.database.h2;

import dev.recordferry.database.Sql;
import dev.recordferry.model.Digest;
import java.util.Collection;
import java.util.List;

/**
 * The temporary tables of one importer, which lie in the database's file and not in the heap. They are global and made
 * on another connection: to index a local one would commit, or else lock H2's catalog, and with it every sequence,
 * until the import ends.
 */
final class H2Scratch {
    private final Sql aside;
    private final String prefix;
    private int made;

    H2Scratch(Sql aside, String importer) {
        this.aside = aside;
        this.prefix = prefix(importer) + "scratch_";
        dropAll();
    }

    /** How the names of an importer's temporary tables begin. */
    static String prefix(String importer) {
        return "recordferry_" + Digest.of(importer).substring(24) + "_";
    }

    /** Makes a table with an index on each list of columns, and returns its name as SQL. */
    String create(String columns, Collection<String> indexes) {
        String table = nextName();
        aside.run("CREATE CACHED GLOBAL TEMPORARY TABLE " + table + " (" + columns + ")");
        for (String index : indexes) {
            aside.run("CREATE INDEX " + nextName() + " ON " + table + " (" + index + ")");
        }
        return table;
    }

    /** Also those that a killed import left on a server. The rows' transaction must have ended. */
    void dropAll() {
        List<String> tables = H2Meta.texts(aside, """
                SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES
                WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND TABLE_TYPE = 'GLOBAL TEMPORARY' AND LOCATE(?, TABLE_NAME) = 1""", prefix);
        if (!tables.isEmpty()) {
            aside.run("DROP TABLE " + Sql.quote(tables));
        }
    }

    private String nextName() {
        made++;
        return Sql.quote(prefix + made);
    }
}
