package dev.recordferry.backfill.sql;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.Strings;

/**
 * A row's UPDATE, run on PostgreSQL as one statement for the whole batch, which takes a third of the time. That is done
 * only where it must give what the rows would give in turn: each changes other rows of the table, found by columns that
 * none sets, and reads no other row.
 */
public final class BatchUpdate {
    private static final String EQUAL = "(?:\\w++\\.)?(\\w++) ?= ?:(\\w++)";

    /** With its assignments, and the equalities that its condition begins with. */
    private static final Pattern SHAPE =
            Pattern.compile("update (?:only )?(?:\\w++\\.)?(?<table>\\w++) .*?\\bset\\b(?<set>.*)\\bwhere (?<keys>"
                    + EQUAL + "(?: and " + EQUAL + ")*)(?: and\\b(?!.*\\bor\\b).*)?");

    private static final Pattern CALL = Pattern.compile("([\\p{L}\\w$]++) ?\\(");

    /** The server takes two of their values for equal only if Java does. */
    private static final Set<String> KEY_TYPES = Set.of("int2", "int4", "int8", "uuid");

    /** The server reads their text back as the same value. */
    private static final Set<Class<?>> SPELLED =
            Set.of(String.class, Integer.class, Long.class, BigDecimal.class, Boolean.class, UUID.class);

    private final Sql sql;
    private final String statement;
    private final List<SelectedColumn> bound;
    private final List<SelectedColumn> keys;

    private BatchUpdate(Sql sql, NamedParameterSql text, List<SelectedColumn> fields, List<SelectedColumn> keys) {
        this.sql = sql;
        this.keys = keys;
        this.bound = text.bind(fields).parameters().stream().distinct().toList();
        Function<SelectedColumn, String> column = field -> "recordferry_" + bound.indexOf(field);
        String rows =
                bound.stream().map(field -> "?::text[]").collect(joining(", ", " FROM unnest(", ") recordferry_rows "))
                        + bound.stream().map(column).collect(joining(", ", "(", ") "));
        this.statement =
                text.joined(rows, fields, field -> Strings.CS.replaceOnce(field.mark(), "?", column.apply(field)));
    }

    /** Nothing if the statement is not of that kind. */
    public static Optional<BatchUpdate> of(
            BackfillConnections session, NamedParameterSql text, List<SelectedColumn> fields) {
        Matcher shape = SHAPE.matcher(text.outline());
        if (!shape.matches() || text.has("\\b(?:select|from|table|values|default)\\b|\\bwhere\\b.*\\bwhere\\b")) {
            return Optional.empty();
        }
        List<SelectedColumn> keys = new ArrayList<>();
        for (Matcher equal = Pattern.compile(EQUAL).matcher(shape.group("keys")); equal.find(); ) {
            if (Pattern.compile("\\b" + equal.group(1) + "\\b[^()=]*+\\)? ?=")
                    .matcher(shape.group("set"))
                    .find()) {
                return Optional.empty();
            }
            SelectedColumn.find(fields, equal.group(2))
                    .filter(field -> KEY_TYPES.contains(field.typeName()))
                    .ifPresent(keys::add);
        }
        return keys.isEmpty() || mayLookElsewhere(session, text, shape.group("table"))
                ? Optional.empty()
                : Optional.of(new BatchUpdate(session.writer(), text, fields, keys));
    }

    /**
     * A function of the user's may read other rows, and a volatile one may depend on their order. So may whatever the
     * table itself does on an update, but for row history. Any function or table of the name counts.
     */
    private static boolean mayLookElsewhere(BackfillConnections session, NamedParameterSql text, String table) {
        String[] calls = CALL.matcher(text.outline())
                .results()
                .map(call -> call.group(1))
                .toArray(String[]::new);
        boolean found = session.reader().exists("""
                SELECT FROM pg_proc
                WHERE lower(proname) = ANY (?::text[]) AND (provolatile = 'v' OR pronamespace <> 'pg_catalog'::regnamespace)
                UNION ALL
                SELECT FROM pg_class t HAVING bool_and(relkind = 'r' AND NOT (relhassubclass OR relhasrules OR relrowsecurity)
                  AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = t.oid AND NOT tgisinternal AND NOT starts_with(tgname, '0_recordferry_history'))
                  AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = t.oid AND attgenerated <> '')
                  AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = t.oid AND confrelid = t.oid AND confupdtype NOT IN ('a', 'r')))
                  FILTER (WHERE lower(relname) = ?) IS NOT TRUE""", calls, table);
        session.endReading();
        return found;
    }

    /** Returns how many rows it changed; nothing, having done nothing, if these rows must go in turn. */
    public OptionalLong apply(List<Map<String, Object>> rows) {
        boolean spelled = rows.stream()
                .allMatch(row -> bound.stream()
                        .map(field -> row.get(field.name()))
                        .allMatch(value -> value == null || SPELLED.contains(value.getClass())));
        if (!spelled || !distinct(rows)) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(sql.run(
                statement,
                bound.stream()
                        .map(field -> rows.stream()
                                .map(row -> Objects.toString(row.get(field.name()), null))
                                .toArray(String[]::new))
                        .toArray()));
    }

    /** A route's step may have put other objects in. */
    private boolean distinct(List<Map<String, Object>> rows) {
        Set<List<String>> seen = new HashSet<>();
        for (Map<String, Object> row : rows) {
            List<String> key = new ArrayList<>();
            for (SelectedColumn field : keys) {
                Object value = row.get(field.name());
                if (!(value instanceof Long || value instanceof Integer || value instanceof UUID)) {
                    return false;
                }
                key.add(value.toString());
            }
            if (!seen.add(key)) {
                return false;
            }
        }
        return true;
    }
}
