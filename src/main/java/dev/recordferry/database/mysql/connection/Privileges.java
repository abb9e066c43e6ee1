package dev.recordferry.database.mysql.connection;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The privileges of the importer's user in the target's database, from {@code SHOW GRANTS}, which includes roles. */
public final class Privileges {
    private static final Pattern GRANT = Pattern.compile("GRANT (.*?) ON (\\*|[\"`].*?[\"`])\\.(.*?) TO ");

    private Privileges() {}

    /** The needed privileges that the user does not have on the whole database. */
    public static List<String> missing(Sql sql, List<String> needed) {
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

    /** Fails, with the GRANT statement that fixes it, unless the user has these on the whole database. */
    public static void require(Connections connections, Sql sql, List<String> needed) {
        List<String> lacking = missing(sql, needed);
        if (!lacking.isEmpty()) {
            String triggers =
                    lacking.contains("TRIGGER") ? ", and without TRIGGER may not see which triggers it would fire" : "";
            String database = Identifiers.backquote(Identifiers.database(sql));
            String grant =
                    "GRANT %s ON %s.* TO %s;".formatted(String.join(", ", lacking), database, Identifiers.account(sql));
            throw new FerryException(
                    "The user of " + connections.describe() + " lacks what an import needs" + triggers,
                    "Have an administrator run:\n  " + grant);
        }
    }

    private static boolean covers(Sql sql, String pattern) {
        if (pattern.equals("*")) {
            return true;
        }
        String quote = pattern.substring(0, 1);
        String unquoted = StringUtils.unwrap(pattern, quote).replace(quote + quote, quote);
        return sql.number("SELECT DATABASE() LIKE ?", unquoted) == 1;
    }
}
