package dev.recordferry.database.h2.catalog;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Digest;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * The work tables of one importer, created on another connection because DDL commits. They are ordinary tables: after a
 * kill H2 cannot roll back more than a few rows of a temporary one, and then the file never opens again.
 */
public final class WorkTables {
    private static final Pattern NAME = Pattern.compile("recordferry_[0-9a-f]{12}_scratch_\\d+");

    private final Sql ddlConnection;
    private final String prefix;
    private final List<String> tables = new ArrayList<>();

    /** Starts at random, so that a dry run need not drop the tables that a killed import left. */
    private long number = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE / 2);

    public WorkTables(Sql ddlConnection, String importer) {
        this.ddlConnection = ddlConnection;
        this.prefix = prefix(importer) + "scratch_";
    }

    /** How the names of an importer's lock table and work tables begin. */
    public static String prefix(String importer) {
        return "recordferry_" + Digest.of(importer).substring(24) + "_";
    }

    /** Whether this is a work table of any importer, and so may be gone the next moment. */
    public static boolean isWorkTable(TableName table) {
        return NAME.matcher(table.name()).matches();
    }

    /** Creates a table with an index on each list of columns, and returns its quoted name. */
    public String create(String columns, Collection<String> indexes) {
        String table = nextName();
        Sql sql = ddlConnection.about("the work table " + table);
        sql.run("CREATE CACHED TABLE " + table + " (" + columns + ")");
        tables.add(table);
        for (String index : indexes) {
            sql.run("CREATE INDEX " + nextName() + " ON " + table + " (" + index + ")");
        }
        return table;
    }

    /** Drops those that it created. The rows' transaction must have ended. */
    public void dropAll() {
        if (!tables.isEmpty()) {
            ddlConnection.run("DROP TABLE IF EXISTS " + String.join(", ", tables));
            tables.clear();
        }
    }

    /** Drops those that a killed import left. */
    public void dropLeftovers() {
        InformationSchema.texts(ddlConnection, """
                SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES
                WHERE TABLE_SCHEMA = CURRENT_SCHEMA AND LOCATE(?, TABLE_NAME) = 1""", prefix).forEach(table -> tables.add(Sql.quote(table)));
        dropAll();
    }

    private String nextName() {
        number++;
        return Sql.quote(prefix + number);
    }
}
