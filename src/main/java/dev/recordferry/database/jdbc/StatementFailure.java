package dev.recordferry.database.jdbc;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * Why a server refused a statement, by SQLSTATE, in words that quote nothing. The first that matches applies. An engine
 * whose states are too coarse picks one by its own error codes.
 */
public enum StatementFailure {
    PRIVILEGE("42501|90040|90096", "The user lacks a privilege", ConnectionErrors.MISSING_PRIVILEGE),
    LOCK(
            "55P03|40P01|40001|HYT00",
            "It waited for a lock too long, or was in a deadlock",
            ConnectionErrors.LOCK_CONFLICT),
    DISK_FULL("53100", "The server's disk is full", ConnectionErrors.DISK_FULL),
    OUT_OF_MEMORY(
            "53200|HY001",
            "The server ran out of memory or of locks",
            "Give it more memory, or raise its limit on locks."),
    READ_ONLY("25006|90097", "The database is read-only", "Use the primary, or make the database writable."),
    CANCELLED(
            "57014|70100",
            "It was cancelled on the server",
            "See what ends long statements there, and run the command again."),
    MISSING_TABLE(
            "42P01|3F000|42S0[234]|90079",
            "A table or schema does not exist",
            "If a migration was under way, run the command again; otherwise check the names in your settings and SQL."),
    MISSING_COLUMN("42703|42S22", "A column does not exist", "If a where or keep condition is set, check its SQL."),
    MISSING_OBJECT(
            "42883|42704|90022",
            "A function, operator or type does not exist",
            "Create it or its extension. If a where or keep condition is set, check its SQL."),
    NAME_TAKEN(
            "42P0[467]|42710|42723|42S[012]1", "An object of that name exists already", "Rename or drop that object."),
    DEPENDENT_OBJECTS("2BP01|90107", "Other objects depend on the one to change", "Change or drop those first."),
    SYNTAX("42.*", "Its SQL is not valid or not permitted", "If a where or keep condition is set, check its SQL."),
    VALUE("22.*", "A value is invalid, too long or out of range", "Correct the value, or the column's type."),
    CONSTRAINT("23.*", "A row violates a constraint", "Correct the row, or relax the constraint."),
    RAISED("P0.*|45000", "A trigger or function raised an error", "Check the triggers of that table."),
    LIMIT("5[34].*", "It exceeds a limit of the server", "Raise that limit."),
    SERVER_FAULT("58.*|XX.*|90028|9003[01]", "The server met an internal or I/O error", "Check its log and its disk."),
    OTHER(".*", "The server gave an error", "Remove its cause, and run the command again.");

    private final Pattern states;
    private final String reason;
    private final String remedy;

    StatementFailure(String states, String reason, String remedy) {
        this.states = Pattern.compile(states);
        this.reason = reason;
        this.remedy = remedy;
    }

    public static StatementFailure of(SQLException failure) {
        return Arrays.stream(values())
                .filter(kind -> kind.states.matcher(state(failure)).matches())
                .findFirst()
                .orElse(OTHER);
    }

    /** One sentence, with the codes by which the server's manual lists the error. */
    public String reason(SQLException failure) {
        String state = state(failure);
        String code = String.valueOf(failure.getErrorCode());
        String number = code.equals("0") || code.equals(state) ? "" : ", error " + code;
        return reason + (state.isEmpty() ? "." : " (SQLSTATE " + state + number + ").");
    }

    /** The reason, and what to do. */
    public String advice(SQLException failure) {
        return reason(failure) + " " + remedy;
    }

    private static String state(SQLException failure) {
        return requireNonNullElse(failure.getSQLState(), "");
    }
}
