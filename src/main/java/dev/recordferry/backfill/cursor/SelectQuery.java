package dev.recordferry.backfill.cursor;

import static java.util.stream.Collectors.joining;

import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.backfill.sql.BoundQuery;
import dev.recordferry.backfill.sql.Dialect;
import dev.recordferry.backfill.sql.NamedParameterSql;
import dev.recordferry.backfill.sql.RepeatedHour;
import dev.recordferry.backfill.sql.SelectedColumn;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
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
public final class SelectQuery {
    /** Of the rows that match, those that a run has been through and those that came after it began. */
    record Left(long passed, long newer) {}

    /**
     * How a run goes through the rows.
     *
     * @param key empty if nothing is known to tell the rows apart
     * @param end the highest key when the run began, past which it does not go
     * @param readOnce whether a second cursor could not go on where the first ended
     */
    public record Plan(
            List<SelectedColumn> key, long rows, @Nullable KeysetPosition end, boolean readOnce) {}

    private record Survey(long rows, long distinct, long nulls, long enums, long ambiguous) {}

    private final BackfillConnections session;
    private final NamedParameterSql select;
    private final String from;
    private final List<SelectedColumn> fields = new ArrayList<>();
    private final List<List<SelectedColumn>> primaryKeys = new ArrayList<>();

    public SelectQuery(BackfillConnections session, String text) {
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

    private List<SelectedColumn> describe(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(select.plain())) {
            ResultSetMetaData columns = statement.getMetaData();
            if (columns == null) {
                throw new SettingsException("select gives no rows. What changes rows belongs in execute.");
            }
            fields.addAll(SelectedColumn.all(columns, session.dialect()));
            Map<List<String>, Map<String, SelectedColumn>> byTable = new LinkedHashMap<>();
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

    public List<SelectedColumn> fields() {
        return fields;
    }

    public NamedParameterSql text() {
        return select;
    }

    public List<SelectedColumn> key(List<String> names) {
        return names.stream()
                .map(name -> SelectedColumn.find(fields, name)
                        .orElseThrow(() -> SelectedColumn.missing("key names " + name, fields)))
                .distinct()
                .toList();
    }

    /** By the task's own key, which is refused if a place in it could pass over rows. */
    public Plan planBy(List<SelectedColumn> key, @Nullable KeysetPosition after) {
        Survey survey = survey(key, after);
        String lead =
                "The key " + Wording.list(key.stream().map(SelectedColumn::name).toList());
        String remedy = " Nothing was changed. Choose columns that tell all rows apart, such as the primary key.";
        if (survey.nulls() > 0) {
            throw new FerryException(
                    lead + " is NULL in " + Wording.count(survey.nulls(), "selected row") + "." + remedy);
        }
        if (survey.ambiguous() > 0) {
            throw new FerryException(lead + " has " + Wording.count(survey.ambiguous(), "selected row") + " "
                    + RepeatedHour.ON_MYSQL + ". Nothing was changed.");
        }
        if (survey.distinct() < survey.rows()) {
            throw new FerryException(lead + " is not unique: " + Wording.count(survey.rows(), "selected row") + " have "
                    + Wording.count(survey.distinct(), "value") + "." + remedy);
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
    public Plan plan(Predicate<SelectedColumn> changed) {
        for (List<SelectedColumn> key : primaryKeys) {
            if (key.stream().noneMatch(changed) && keepsItsMeaningBy(key)) {
                Survey survey = survey(key, null);
                if (survey.distinct() == survey.rows() && survey.nulls() + survey.enums() + survey.ambiguous() == 0) {
                    return new Plan(key, survey.rows(), end(key), false);
                }
            }
        }
        return new Plan(List.of(), count(session.reader(), new BoundQuery()), null, true);
    }

    /** A limit or a window would give other rows or values each time it is read, and an order of its own would be lost. */
    private boolean keepsItsMeaningBy(List<SelectedColumn> key) {
        String order = key.stream()
                .map(field -> "(?:\\w+\\.)?" + Pattern.quote(field.name().toLowerCase(Locale.ROOT)) + "(?: asc)?")
                .collect(joining(" ?, ?"));
        return !select.has("\\b(?:limit|offset|fetch|over|tablesample)\\b|\\border by (?!" + order + "$)");
    }

    private Survey survey(List<SelectedColumn> key, @Nullable KeysetPosition after) {
        session.dialect().preferSorting(session.reader());
        BoundQuery where = where(key, after, null);
        String enums = key.stream()
                .filter(field ->
                        field.dialect() == Dialect.MYSQL && field.typeName().matches("char|enum|set"))
                .map(field -> " OR " + field.reference() + " + 0 <> CONCAT(" + field.reference() + ") + 0")
                .collect(joining());
        String ambiguous = key.stream()
                .filter(SelectedColumn::isMySqlTimestamp)
                .map(field -> " OR " + RepeatedHour.ambiguous(field.reference()))
                .collect(joining());
        BoundQuery query = new BoundQuery()
                .add("SELECT COUNT(CASE WHEN ")
                .add(after == null ? new BoundQuery().add("1 = 1") : BoundQuery.after(key, after))
                .add(" THEN 1 END), (SELECT COUNT(*) FROM (SELECT DISTINCT " + list(key, SelectedColumn::reference)
                        + from)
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

    private @Nullable KeysetPosition end(List<SelectedColumn> key) {
        session.dialect().preferKeyOrder(session.reader());
        BoundQuery query = new BoundQuery()
                .add(asText() + "SELECT " + list(key, SelectedColumn::exactly) + from + " ORDER BY "
                        + list(key, field -> field.reference() + " DESC")
                        + session.dialect().limit(1));
        return read(query, row -> {
                    Map<String, Object> values = new HashMap<>();
                    for (int i = 0; i < key.size(); i++) {
                        values.put(key.get(i).name(), key.get(i).read(row, i + 1));
                    }
                    return KeysetPosition.of(key, values);
                })
                .orElse(null);
    }

    /** The query of one cursor. A limit of 0 is none. */
    BoundQuery rows(Plan plan, @Nullable KeysetPosition after, long limit) {
        BoundQuery query = new BoundQuery().add(asText());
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
                .add(" ORDER BY " + list(plan.key(), SelectedColumn::reference)
                        + (limit > 0 ? session.dialect().limit(limit) : ""));
    }

    Left left(Plan plan) {
        KeysetPosition end = plan.end();
        if (end == null) {
            return new Left(count(session.reader(), new BoundQuery()), 0);
        }
        BoundQuery query = new BoundQuery()
                .add("SELECT COUNT(CASE WHEN ")
                .add(BoundQuery.upTo(plan.key(), end))
                .add(" THEN 1 END), COUNT(*)" + from);
        return read(query, row -> new Left(row.getLong(1), row.getLong(2) - row.getLong(1)))
                .orElseThrow();
    }

    /** How many rows between two places match, as the writer's open transaction sees them. */
    public long matching(List<SelectedColumn> key, @Nullable KeysetPosition after, KeysetPosition upTo) {
        return count(session.writer(), where(key, after, upTo));
    }

    private long count(Sql on, BoundQuery where) {
        long rows = new BoundQuery()
                .add("SELECT COUNT(*)" + from)
                .add(where)
                .first(session, on, row -> row.getLong(1))
                .orElseThrow();
        session.endReading();
        return rows;
    }

    private <T> Optional<T> read(BoundQuery query, Sql.RowMapper<T> mapper) {
        Optional<T> row = query.first(session, session.reader(), mapper);
        session.endReading();
        return row;
    }

    /** PostgreSQL's driver reads a query that it has seen before in binary, and then spells some values its own way. */
    private String asText() {
        return session.dialect() == Dialect.POSTGRES ? "/* backfill " + UUID.randomUUID() + " */ " : "";
    }

    private static BoundQuery where(
            List<SelectedColumn> key, @Nullable KeysetPosition after, @Nullable KeysetPosition upTo) {
        BoundQuery where = new BoundQuery();
        if (after != null) {
            where.add(" WHERE ").add(BoundQuery.after(key, after));
        }
        if (upTo != null) {
            where.add(after == null ? " WHERE " : " AND ").add(BoundQuery.upTo(key, upTo));
        }
        return where;
    }

    private static String list(List<SelectedColumn> fields, Function<SelectedColumn, String> spelling) {
        return fields.stream().map(spelling).collect(joining(", "));
    }
}
