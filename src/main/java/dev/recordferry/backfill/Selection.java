package dev.recordferry.backfill;

import static java.util.stream.Collectors.joining;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Words;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A task's {@code select}, and the queries that are made of it. */
final class Selection {
    /** Of the rows that match, those that a run has been through and those that came after it began. */
    record Left(long passed, long newer) {}

    /**
     * How a run goes through the rows.
     *
     * @param key empty if nothing is known to tell the rows apart
     * @param end the highest key when the run began, past which it does not go
     * @param readOnce whether a second cursor could not go on where the first ended
     */
    record Plan(List<Field> key, long rows, @Nullable Place end, boolean readOnce) {}

    private record Survey(long rows, long distinct, long nulls, long enums, long ambiguous) {}

    private final Session session;
    private final SqlText select;
    private final String from;
    private final List<Field> fields = new ArrayList<>();
    private final List<List<Field>> primaryKeys = new ArrayList<>();

    Selection(Session session, String text) {
        this.session = session;
        this.select = session.parseQuery("select", text);
        this.from = " FROM (" + select.plain() + ") s";
        if (!select.has("^[( ]*(?:select|with|table|values)\\b")) {
            throw new SettingsException("select must be a query. What changes rows belongs in execute.");
        }
        if (select.has("\\bfor (?:no key |key )?(?:update|share)\\b|\\block in share mode\\b")) {
            throw new SettingsException(
                    "select locks its rows, so the connection that writes would wait for ever. Remove its FOR UPDATE or FOR SHARE.");
        }
        try {
            session.reader().with(this::describe);
        } catch (Sql.Failed e) {
            throw new FerryException("Cannot run select. " + e.getMessage() + " Nothing was changed.", e);
        }
        session.endReading();
    }

    private List<Field> describe(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(select.plain())) {
            ResultSetMetaData columns = statement.getMetaData();
            if (columns == null) {
                throw new SettingsException("select gives no rows. What changes rows belongs in execute.");
            }
            fields.addAll(Field.all(columns, session.dialect()));
            Map<List<String>, Map<String, Field>> byTable = new LinkedHashMap<>();
            for (int i = 1; i <= fields.size(); i++) {
                if (StringUtils.isNotEmpty(columns.getTableName(i))) {
                    byTable.computeIfAbsent(
                                    Arrays.asList(
                                            StringUtils.trimToNull(columns.getCatalogName(i)),
                                            StringUtils.trimToNull(columns.getSchemaName(i)),
                                            columns.getTableName(i)),
                                    table -> new HashMap<>())
                            .putIfAbsent(columns.getColumnName(i), fields.get(i - 1));
                }
            }
            for (var table : byTable.entrySet()) {
                List<String> names = primaryKey(connection, table.getKey());
                if (!names.isEmpty() && table.getValue().keySet().containsAll(names)) {
                    primaryKeys.add(names.stream().map(table.getValue()::get).toList());
                }
            }
            return fields;
        }
    }

    private static List<String> primaryKey(Connection connection, List<String> table) throws SQLException {
        Map<Integer, String> names = new TreeMap<>();
        try (ResultSet key = connection.getMetaData().getPrimaryKeys(table.get(0), table.get(1), table.get(2))) {
            while (key.next()) {
                names.put(key.getInt("KEY_SEQ"), key.getString("COLUMN_NAME"));
            }
        }
        return List.copyOf(names.values());
    }

    List<Field> fields() {
        return fields;
    }

    SqlText text() {
        return select;
    }

    List<Field> key(List<String> names) {
        return names.stream()
                .map(name -> Field.find(fields, name).orElseThrow(() -> Field.missing("key names " + name, fields)))
                .distinct()
                .toList();
    }

    /** By the task's own key, which is refused if a place in it could pass over rows. */
    Plan planBy(List<Field> key, @Nullable Place after) {
        Survey survey = survey(key, after);
        String lead = "The key " + Words.list(key.stream().map(Field::name).toList());
        String remedy = " Nothing was changed. Choose columns that tell all rows apart, such as the primary key.";
        if (survey.nulls() > 0) {
            throw new FerryException(
                    lead + " is NULL in " + Words.count(survey.nulls(), "selected row") + "." + remedy);
        }
        if (survey.ambiguous() > 0) {
            throw new FerryException(lead + " has " + Words.count(survey.ambiguous(), "selected row") + " "
                    + RepeatedHour.ON_MYSQL + ". Nothing was changed.");
        }
        if (survey.distinct() < survey.rows()) {
            throw new FerryException(lead + " is not unique: " + Words.count(survey.rows(), "selected row") + " have "
                    + Words.count(survey.distinct(), "value") + "." + remedy);
        }
        if (survey.enums() > 0) {
            throw new FerryException(
                    lead + " holds an ENUM or a SET, which MySQL sorts in one order and compares in another."
                            + " Nothing was changed. Select that column + 0, and use this in the key.");
        }
        // Rows that are done may leave the selection, and a window would then number the rest anew, or a limit move on.
        boolean shifts = select.has("\\b(?:over|offset|tablesample)\\b|\\b(?:limit|fetch)\\b[^()]*$");
        return new Plan(key, survey.rows(), end(key), shifts);
    }

    /** For a task without a key: by a primary key among the selected columns, if one is sure to give the same rows. */
    Plan plan(Predicate<Field> changed) {
        for (List<Field> key : primaryKeys) {
            if (key.stream().noneMatch(changed) && keepsItsMeaningBy(key)) {
                Survey survey = survey(key, null);
                if (survey.distinct() == survey.rows() && survey.nulls() + survey.enums() + survey.ambiguous() == 0) {
                    return new Plan(key, survey.rows(), end(key), false);
                }
            }
        }
        return new Plan(List.of(), count(session.reader(), new Query()), null, true);
    }

    /** A limit or a window would give other rows or values each time it is read, and an order of its own would be lost. */
    private boolean keepsItsMeaningBy(List<Field> key) {
        String order = key.stream()
                .map(field -> "(?:\\w+\\.)?" + Pattern.quote(field.name().toLowerCase(Locale.ROOT)) + "(?: asc)?")
                .collect(joining(" ?, ?"));
        return !select.has("\\b(?:limit|offset|fetch|over|tablesample)\\b|\\border by (?!" + order + "$)");
    }

    private Survey survey(List<Field> key, @Nullable Place after) {
        session.dialect().preferSorting(session.reader());
        Query where = where(key, after, null);
        String enums = key.stream()
                .filter(field ->
                        field.dialect() == Dialect.MYSQL && field.typeName().matches("char|enum|set"))
                .map(field -> " OR " + field.reference() + " + 0 <> CONCAT(" + field.reference() + ") + 0")
                .collect(joining());
        String ambiguous = key.stream()
                .filter(Field::isMySqlTimestamp)
                .map(field -> " OR " + RepeatedHour.ambiguous(field.reference()))
                .collect(joining());
        Query query = new Query()
                .add("SELECT COUNT(CASE WHEN ")
                .add(after == null ? new Query().add("1 = 1") : Query.after(key, after))
                .add(" THEN 1 END), (SELECT COUNT(*) FROM (SELECT DISTINCT " + list(key, Field::reference) + from)
                .add(where)
                .add(") d), COUNT(CASE WHEN ")
                .add(key.stream().map(field -> field.reference() + " IS NULL").collect(joining(" OR ")))
                .add(" THEN 1 END), COUNT(CASE WHEN 1 = 0" + enums + " THEN 1 END)")
                .add(", COUNT(CASE WHEN 1 = 0" + ambiguous + " THEN 1 END)" + from);
        return read(
                        query,
                        row -> new Survey(
                                row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5)))
                .orElseThrow();
    }

    private @Nullable Place end(List<Field> key) {
        session.dialect().preferKeyOrder(session.reader());
        Query query = new Query()
                .add(asText() + "SELECT " + list(key, Field::exactly) + from + " ORDER BY "
                        + list(key, field -> field.reference() + " DESC")
                        + session.dialect().limit(1));
        return read(query, row -> {
                    Map<String, Object> values = new HashMap<>();
                    for (int i = 0; i < key.size(); i++) {
                        values.put(key.get(i).name(), key.get(i).read(row, i + 1));
                    }
                    return Place.of(key, values);
                })
                .orElse(null);
    }

    /** The query of one cursor. A limit of 0 is none. */
    Query rows(Plan plan, @Nullable Place after, long limit) {
        Query query = new Query().add(asText());
        boolean converts = fields.stream().anyMatch(field -> !field.exactly().equals(field.reference()));
        String columns = converts
                ? list(
                        fields,
                        field -> field.exactly() + " AS " + session.dialect().quote(field.name()))
                : "*";
        if (plan.key().isEmpty()) {
            // MySQL keeps the order of an inner query only if that has a limit.
            String keepOrder = select.has("\\border by\\b") && !select.has("\\b(?:limit|fetch)\\b")
                    ? session.dialect().limit(Long.MAX_VALUE)
                    : "";
            return query.add(
                    converts ? "SELECT " + columns + " FROM (" + select.plain() + keepOrder + ") s" : select.plain());
        }
        return query.add("SELECT " + columns + from)
                .add(where(plan.key(), after, plan.end()))
                .add(" ORDER BY " + list(plan.key(), Field::reference)
                        + (limit > 0 ? session.dialect().limit(limit) : ""));
    }

    Left left(Plan plan) {
        Place end = plan.end();
        if (end == null) {
            return new Left(count(session.reader(), new Query()), 0);
        }
        Query query = new Query()
                .add("SELECT COUNT(CASE WHEN ")
                .add(Query.upTo(plan.key(), end))
                .add(" THEN 1 END), COUNT(*)" + from);
        return read(query, row -> new Left(row.getLong(1), row.getLong(2) - row.getLong(1)))
                .orElseThrow();
    }

    /** How many rows between two places match, as the writer's open transaction sees them. */
    long matching(List<Field> key, @Nullable Place after, Place upTo) {
        return count(session.writer(), where(key, after, upTo));
    }

    private long count(Sql on, Query where) {
        long rows = new Query()
                .add("SELECT COUNT(*)" + from)
                .add(where)
                .first(session, on, row -> row.getLong(1))
                .orElseThrow();
        session.endReading();
        return rows;
    }

    private <T> Optional<T> read(Query query, Sql.RowMapper<T> mapper) {
        Optional<T> row = query.first(session, session.reader(), mapper);
        session.endReading();
        return row;
    }

    /** PostgreSQL's driver reads a query that it has seen before in binary, and then spells some values its own way. */
    private String asText() {
        return session.dialect() == Dialect.POSTGRES ? "/* backfill " + UUID.randomUUID() + " */ " : "";
    }

    private static Query where(List<Field> key, @Nullable Place after, @Nullable Place upTo) {
        Query where = new Query();
        if (after != null) {
            where.add(" WHERE ").add(Query.after(key, after));
        }
        if (upTo != null) {
            where.add(after == null ? " WHERE " : " AND ").add(Query.upTo(key, upTo));
        }
        return where;
    }

    private static String list(List<Field> fields, Function<Field, String> spelling) {
        return fields.stream().map(spelling).collect(joining(", "));
    }
}
