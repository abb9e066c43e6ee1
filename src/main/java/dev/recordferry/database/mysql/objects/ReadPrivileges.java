package dev.recordferry.database.mysql.objects;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.Identifiers;
import dev.recordferry.database.mysql.connection.Privileges;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObjects.Omission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Which definitions a user may not read, and the grants that would show them. */
final class ReadPrivileges {
    private static final Set<Integer> DENIALS = Set.of(1044, 1142, 1143, 1227, 1345, 1370);
    /** What a call fails with if the server takes it for a stored routine's: no such function, twice, and no privilege. */
    private static final Set<Integer> NOT_BUILT_IN = Set.of(1305, 1630, 1370);

    private static final Pattern SEES_ALL_ROUTINES =
            Pattern.compile("GRANT .*\\b(SELECT|SHOW_ROUTINE|ALL PRIVILEGES)\\b.* ON \\*\\.\\* TO ");

    private final Sql sql;
    private final boolean mariaDb;
    private final String database;
    private final String account;
    private final Map<String, Boolean> stored = new HashMap<>();

    ReadPrivileges(Sql sql) {
        this.sql = sql;
        this.mariaDb = Connections.isMariaDb(sql);
        this.database = Identifiers.backquote(Identifiers.database(sql));
        this.account = Identifiers.account(sql);
    }

    static boolean isDenial(Sql.Failed failed) {
        return DENIALS.contains(failed.reason().getErrorCode());
    }

    /** Whether an omission says that this object could not be read, as opposed to being excluded. */
    static boolean hides(Omission omission, ObjectId id) {
        ObjectId omitted = omission.id();
        return omission.unreadable()
                && (omitted.equals(id)
                        || (!omission.namesObject() && omitted.kind().equals(id.kind())));
    }

    Omission unreadable(ObjectId id) {
        String grant = switch (ObjectKind.of(id)) {
            case SEQUENCE -> "SELECT ON " + database + ".*";
            case VIEW -> "SELECT, SHOW VIEW ON " + database + ".*";
            case TRIGGER, EVENT -> ObjectKind.of(id).keywords() + " ON " + database + ".*";
            default -> mariaDb ? "SELECT ON mysql.proc" : "SHOW_ROUTINE ON *.*";
        };
        return new Omission(
                id,
                Omission.UNREADABLE + "such definitions. Have an administrator run: GRANT " + grant + " TO " + account
                        + ";");
    }

    /** The kinds of which the server may hide objects from this user altogether. */
    List<ObjectKind> unlisted() {
        List<String> missing = Privileges.missing(sql, List.of("TRIGGER", "EVENT", "EXECUTE", "SHOW CREATE ROUTINE"));
        List<ObjectKind> kinds = new ArrayList<>();
        if (missing.containsAll(List.of("EXECUTE", "SHOW CREATE ROUTINE")) && !seesAllRoutines()) {
            kinds.addAll(List.of(ObjectKind.FUNCTION, ObjectKind.PROCEDURE));
        }
        if (missing.contains("TRIGGER")) {
            kinds.add(ObjectKind.TRIGGER);
        }
        if (missing.contains("EVENT") && sql.text("SELECT @@event_scheduler").equals("ON")) {
            kinds.add(ObjectKind.EVENT);
        }
        return kinds;
    }

    /** Whether the server resolves this unquoted name to a stored function, seen or not. The call is never run. */
    boolean isStoredFunction(String word) {
        return stored.computeIfAbsent(
                word,
                name -> sql.tryInAutoCommit("PREPARE recordferry_call FROM 'SELECT " + name + "()'")
                        .filter(failed -> NOT_BUILT_IN.contains(failed.reason().getErrorCode()))
                        .isPresent());
    }

    private boolean seesAllRoutines() {
        return mariaDb
                ? sql.tryInAutoCommit("SELECT body FROM mysql.proc LIMIT 0").isEmpty()
                : sql.texts("SHOW GRANTS").stream()
                        .anyMatch(grant -> SEES_ALL_ROUTINES.matcher(grant).lookingAt());
    }
}
