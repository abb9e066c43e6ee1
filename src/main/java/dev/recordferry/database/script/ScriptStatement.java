package dev.recordferry.database.script;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.StatementFailure;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * One statement of an SQL file.
 *
 * @param line where it begins
 * @param tokens its words, names and signs in lower case; a string is a lone {@code '}
 */
public record ScriptStatement(Path file, int line, String text, List<String> tokens) {
    private static final Set<String> AFTER_ASSIGNMENTS = Set.of("where", "from", "returning", "when");

    /** Whether its first tokens, joined by spaces, match. */
    public boolean beginsWith(String regex) {
        return Pattern.compile("(?:" + regex + ")(?: |$)")
                .matcher(String.join(" ", tokens))
                .lookingAt();
    }

    public boolean names(TableName table) {
        return tokens.contains(table.name().toLowerCase(Locale.ROOT));
    }

    /** Whether a SET clause gives a value to one of these columns. */
    public boolean assignsAny(Collection<String> columns) {
        return columns.stream().map(name -> name.toLowerCase(Locale.ROOT)).anyMatch(assigned()::contains);
    }

    /** The columns or variables that its SET and ON DUPLICATE KEY UPDATE clauses give a value. */
    public Set<String> assigned() {
        Set<String> names = new HashSet<>();
        int depth = 0;
        int clauseDepth = -1;
        for (int i = 1; i < tokens.size(); i++) {
            String before = tokens.get(i - 1);
            depth += before.equals("(") ? 1 : before.equals(")") ? -1 : 0;
            if (before.equals("set") || before.equals("update")) {
                clauseDepth = depth;
            } else if (depth < clauseDepth || (depth == clauseDepth && AFTER_ASSIGNMENTS.contains(before))) {
                clauseDepth = -1;
            } else if (depth == clauseDepth
                    && (tokens.get(i).equals("=") || tokens.get(i).equals(":"))) {
                names.add(before);
            }
        }
        return names;
    }

    /** Runs it, and returns how many rows it wrote. A query's rows are read a few at a time, and dropped. */
    public long run(Sql sql) {
        try {
            return sql.with(connection -> {
                try (Statement statement = connection.createStatement()) {
                    statement.setEscapeProcessing(false);
                    statement.setFetchSize(100);
                    if (!statement.execute(text)) {
                        return Math.max(0, statement.getLargeUpdateCount());
                    }
                    long rows = 0;
                    try (ResultSet result = statement.getResultSet()) {
                        while (result.next()) {
                            rows++;
                        }
                    }
                    return rows;
                }
            });
        } catch (Sql.Failed failed) {
            throw failure(place(), failed);
        }
    }

    public String place() {
        return "in " + file + ", line " + line;
    }

    /** Not an {@link Sql.Failed}, which would be taken for a fault of the imported rows. */
    public static FerryException failure(String place, Sql.Failed failed) {
        return new FerryException(
                Problem.of("The SQL of afterImport failed")
                        .where(place)
                        .details(StringUtils.defaultIfEmpty(
                                failed.problem().details(), failed.reason().getMessage()))
                        .remedy(StatementFailure.of(failed.reason()).reason(failed.reason()))
                        .remedy("Correct the file or remove the cause, and import again."),
                failed);
    }
}
