package dev.recordferry.database.mysql.connection;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.ShowCreateTable;
import dev.recordferry.database.mysql.read.ReadAccessCheck;
import dev.recordferry.model.FerryException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the importer's user may do in the target's database, as {@code SHOW GRANTS} tells it, which includes roles. */
public final class Privileges {
    private static final Pattern GRANT = Pattern.compile("GRANT (.*?) ON (\\*|[\"`].*?[\"`])\\.(.*?) TO ");

    private Privileges() {}

    /** Those of these that the user does not have on the whole database. */
    public static List<String> lacking(Sql sql, List<String> needed) {
        Set<String> held = new HashSet<>();
        for (String line : sql.texts("SHOW GRANTS")) {
            Matcher grant = GRANT.matcher(line);
            if (grant.lookingAt() && grant.group(3).equals("*") && covers(sql, grant.group(2))) {
                held.addAll(List.of(grant.group(1).split(", ", -1)));
            }
        }
        return needed.stream()
                .filter(privilege -> !held.contains(privilege) && !held.contains("ALL PRIVILEGES"))
                .toList();
    }

    /** Fails, with the SQL that mends it, unless the user has these on the whole database. */
    public static void require(Connections connections, Sql sql, List<String> needed) {
        List<String> lacking = lacking(sql, needed);
        if (!lacking.isEmpty()) {
            throw new FerryException("The user of " + connections.describe() + " lacks what an import needs"
                    + (lacking.contains("TRIGGER")
                            ? ", and without TRIGGER may not see which triggers it would fire"
                            : "")
                    + ". Have an administrator run:\n  GRANT " + String.join(", ", lacking) + " ON "
                    + ReadAccessCheck.backquote(sql.texts("SELECT DATABASE()").get(0)) + ".* TO "
                    + ReadAccessCheck.account(sql)
                    + ";");
        }
    }

    private static boolean covers(Sql sql, String pattern) {
        return pattern.equals("*")
                || sql.number(
                                "SELECT DATABASE() LIKE ?",
                                ShowCreateTable.names(pattern).get(0))
                        == 1;
    }
}
