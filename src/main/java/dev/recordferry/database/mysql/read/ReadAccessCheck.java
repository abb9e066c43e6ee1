package dev.recordferry.database.mysql.read;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Makes sure that a reader sees all of its tables, and sees them as of one instant. */
public final class ReadAccessCheck {
    private static final Set<Integer> DENIED = Set.of(1142, 1143);

    private ReadAccessCheck() {}

    /** Takes the metadata lock of each table, in the connection's transaction. */
    static void holdAll(Sql sql, List<TableName> tables, Connections connections) {
        List<TableName> lacking = new ArrayList<>();
        for (TableName table : tables) {
            try {
                MigrationWatch.touch(sql, table);
                // This is refused where the grants are by column.
                sql.run("SHOW CREATE TABLE " + Sql.quote(table.name()));
            } catch (Sql.Failed e) {
                if (!DENIED.contains(e.reason().getErrorCode())) {
                    throw e;
                }
                lacking.add(table);
            }
        }
        if (!lacking.isEmpty()) {
            String database = backquote(sql.texts("SELECT DATABASE()").get(0));
            String account = account(sql);
            throw new FerryException(
                    "The user of " + connections.describe() + " cannot see all of " + Wording.list(lacking)
                            + ". Name what is not wanted in excludedTypes, or have an administrator run:"
                            + lacking.stream()
                                    .map(table -> "\n  GRANT SELECT ON " + database + "." + backquote(table.name())
                                            + " TO " + account + ";")
                                    .collect(joining()));
        }
    }

    static void requireTransactional(List<String> others, Connections connections) {
        if (!others.isEmpty() && !connections.allowNonTransactional()) {
            throw new FerryException("In " + connections.describe() + ", no snapshot covers " + Wording.list(others)
                    + ", so a copy could mix rows of different moments. Convert with ALTER TABLE ... ENGINE=InnoDB, name"
                    + " what is not wanted in excludedTypes, or accept it with " + connections.key()
                    + ".allowNonTransactional=true.");
        }
    }

    /** The user as a GRANT names it. */
    public static String account(Sql sql) {
        String user = sql.texts("SELECT CURRENT_USER()").get(0);
        int at = user.lastIndexOf('@');
        return ValueCodec.literal(user.substring(0, at)) + "@" + ValueCodec.literal(user.substring(at + 1));
    }

    /** For SQL that an administrator runs, in a session without ANSI_QUOTES. */
    public static String backquote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }
}
