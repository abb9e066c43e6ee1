package dev.recordferry.model;

import java.io.Serializable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * What went wrong, where, and what to do. Only {@code details} may quote data, so the {@link #summary} can go to people
 * who may not see the rows. No part holds a secret. A part that is absent is empty.
 *
 * @param what such as {@code Cannot read the rows}; fixed words, counts and names
 * @param where continues {@code what}, as in {@code of the table users}; names of databases, tables, columns, runs and files
 * @param details a server's or a library's message, keys, values, or a user's own SQL
 * @param remedy whole sentences that say what to do
 */
public record Problem(String what, String where, String details, String remedy) implements Serializable {
    /** The details come last, so that neither data in them nor truncating them can change another part. */
    private static final Pattern STORED =
            Pattern.compile("What: (.*?)\nWhere: (.*?)\nRemedy: (.*?)\nDetails: (.*)", Pattern.DOTALL);

    /** Follows a database's name, as in {@code source (jdbc:postgresql://db/shop)}. */
    private static final Pattern ADDRESS = Pattern.compile(" \\((?:jdbc:|mongodb(?:\\+srv)?://).*?\\)(?=[\\s.,:;]|$)");

    private static final String LIST = ":\n";

    public static Problem of(String what) {
        return new Problem(what, "", "", "");
    }

    /** For a message from outside RecordFerry, any part of which may quote data. */
    public static Problem unclassified(String message) {
        return new Problem("", "", message, "");
    }

    /** Reads what {@link #encode} wrote. A plain message, as an earlier version stored it, is unclassified. */
    public static Problem decode(String stored) {
        Matcher parts = STORED.matcher(stored);
        return parts.matches()
                ? new Problem(parts.group(1), parts.group(2), parts.group(4), parts.group(3))
                : unclassified(stored);
    }

    /** For a column or a file from which another process shows this problem. */
    public String encode() {
        return "What: " + what + "\nWhere: " + where + "\nRemedy: " + remedy + "\nDetails: " + details;
    }

    public Problem where(String place) {
        return new Problem(what, place, details, remedy);
    }

    /** Adds a reason that quotes no data, such as {@code the disk is full}. To be called after {@link #where}. */
    public Problem because(String reason) {
        return where.isEmpty()
                ? new Problem(join(what + ":", reason), where, details, remedy)
                : new Problem(what, join(where + ":", reason), details, remedy);
    }

    /** A list of lines begins with a line break. */
    public Problem details(String text) {
        return new Problem(what, where, text, remedy);
    }

    /**
     * Ends the {@code where} with a list that has two wordings. To be called after {@link #where}.
     *
     * @param safe the lines for the summary, which quote no data
     * @param full the lines that the message has in their place; these become the details
     */
    public Problem list(List<String> safe, List<String> full) {
        String quoting = safe.equals(full) ? "" : "\n" + String.join("\n", full);
        return new Problem(what, where + LIST + String.join("\n", safe), quoting, remedy);
    }

    /** Several problems as one, with the reason and the remedy of each. */
    public static Problem all(String what, List<Problem> problems) {
        return of(what).list(
                        problems.stream().map(Problem::withoutDetails).toList(),
                        problems.stream().map(Problem::message).toList());
    }

    /** Adds to the remedy. Text that begins with a line break goes on a line of its own. */
    public Problem remedy(String sentences) {
        return new Problem(what, where, details, join(remedy, sentences));
    }

    /** All parts, for the log and the terminal. */
    public String message() {
        if (what.isEmpty()) {
            return join(details, remedy);
        }
        String place = details.startsWith("\n") ? StringUtils.substringBefore(where, LIST) : where;
        String statement = details.isEmpty() ? join(what, where) : join(join(what, place) + ":", details);
        return join(endSentence(statement), remedy);
    }

    /** With each database called by its name alone, for those who need not know where it is. */
    public Problem withoutAddresses() {
        return new Problem(withoutAddresses(what), withoutAddresses(where), details, withoutAddresses(remedy));
    }

    private static String withoutAddresses(String text) {
        return ADDRESS.matcher(text).replaceAll("");
    }

    /** All parts but the details and the databases' addresses, for the status page and for notifications. */
    public String summary() {
        String safe = withoutAddresses().withoutDetails();
        return details.isEmpty() || what.isEmpty() ? safe : join(safe, "The log says more.");
    }

    private String withoutDetails() {
        String statement = what.isEmpty()
                ? "A plugin or an earlier version reported a failure, whose message only the log gives."
                : endSentence(join(what, where));
        return join(statement, remedy);
    }

    @Override
    public String toString() {
        return message();
    }

    private static String endSentence(String text) {
        return endsInList(text) || StringUtils.containsAny(StringUtils.right(text, 1), ".?!") ? text : text + ".";
    }

    private static String join(String first, String second) {
        if (first.isEmpty() || second.isEmpty() || second.startsWith("\n") || second.startsWith(LIST)) {
            return first + second;
        }
        return first + (endsInList(first) ? "\n" : " ") + second;
    }

    /** Whether the last line is indented, as an item of a list or a statement to paste is. */
    private static boolean endsInList(String text) {
        return StringUtils.substringAfterLast(text, "\n").startsWith("  ");
    }
}
