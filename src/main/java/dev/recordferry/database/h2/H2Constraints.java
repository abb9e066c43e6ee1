package dev.recordferry.database.h2;

import static dev.recordferry.database.h2.H2Catalog.name;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import dev.recordferry.database.Sql;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Constraint.Kind;
import dev.recordferry.model.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads constraints and indexes, and what their definitions say. */
final class H2Constraints {
    private static final Pattern RULES = Pattern.compile(" ON DELETE ([A-Z ]+) ON UPDATE ([A-Z ]+)$");
    private static final Pattern NULLS = Pattern.compile("^(?:UNIQUE)? ?NULLS (NOT|ALL) DISTINCT");

    /** What a foreign key does to the children of a row that goes, or whose referenced columns change. */
    enum Rule {
        CASCADE,
        SET_NULL,
        SET_DEFAULT,
        RESTRICT;

        static Rule of(Constraint foreignKey, boolean onDelete) {
            Matcher rules = RULES.matcher(foreignKey.definition());
            String rule = rules.find() ? rules.group(onDelete ? 1 : 2) : "NO ACTION";
            return rule.equals("NO ACTION") ? RESTRICT : valueOf(rule.replace(' ', '_'));
        }
    }

    private record Part(TableName table, String column, int referenced, String order, boolean unique) {}

    private final Sql sql;

    H2Constraints(Sql sql) {
        this.sql = sql;
    }

    /** The condition under which two rows are one to a unique constraint or index. */
    static String clash(Constraint unique, String a, String b) {
        Matcher nulls = NULLS.matcher(unique.definition());
        List<String> columns = unique.columns();
        if (!nulls.find()) {
            return H2Sql.equal(a, columns, b, columns);
        }
        String alike = H2Sql.each(columns, " AND ", c -> a + "." + c + " IS NOT DISTINCT FROM " + b + "." + c);
        return nulls.group(1).equals("NOT")
                ? alike
                : alike + " AND (" + H2Sql.each(columns, " OR ", c -> a + "." + c + " IS NOT NULL") + ")";
    }

    /** What a check demands of a row, in brackets. */
    static String condition(Constraint check) {
        return check.definition().substring("CHECK ".length());
    }

    Map<TableName, List<Constraint>> read() {
        List<Map.Entry<TableName, Constraint>> all = new ArrayList<>(keys());
        all.addAll(checks());
        all.addAll(indexes());
        all.sort(Map.Entry.comparingByValue(
                Comparator.comparing(Constraint::kind).thenComparing(Constraint::name)));
        return grouped(all);
    }

    private List<Map.Entry<TableName, Constraint>> keys() {
        Map<TableName, List<Part>> parts = parts("""
                SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME,
                  POSITION_IN_UNIQUE_CONSTRAINT, '', TRUE
                FROM INFORMATION_SCHEMA.KEY_COLUMN_USAGE ORDER BY ORDINAL_POSITION""");
        List<Map.Entry<TableName, Constraint>> keys = new ArrayList<>(H2Meta.list(sql, """
                SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_TYPE, NULLS_DISTINCT
                FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS WHERE CONSTRAINT_TYPE IN ('PRIMARY KEY', 'UNIQUE')""", row -> {
            List<String> columns = columns(parts.getOrDefault(name(row, 1), List.of()));
            String type = row.getString(5);
            String definition = type + " " + nulls(row.getString(6)) + "(" + Sql.quote(columns) + ")";
            return own(row, type.equals("UNIQUE") ? Kind.UNIQUE : Kind.PRIMARY_KEY, columns, definition);
        }));
        H2Meta.list(sql, """
                SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, UNIQUE_CONSTRAINT_SCHEMA, UNIQUE_CONSTRAINT_NAME,
                  DELETE_RULE, UPDATE_RULE
                FROM INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS""", row -> {
            List<Part> child = parts.get(name(row, 1));
            List<Part> parent = parts.get(name(row, 3));
            // Either is missing if a migration came between the queries, which a snapshot notices.
            return child != null
                    && parent != null
                    && keys.add(Map.entry(child.get(0).table(), foreignKey(row, child, parent)));
        });
        return keys;
    }

    private static Constraint foreignKey(ResultSet row, List<Part> child, List<Part> parent) throws SQLException {
        TableName table = parent.get(0).table();
        List<String> referenced = child.stream()
                .map(part -> parent.get(part.referenced() - 1).column())
                .toList();
        String definition = "FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s"
                .formatted(
                        Sql.quote(columns(child)),
                        Sql.quote(table),
                        Sql.quote(referenced),
                        row.getString(5),
                        row.getString(6));
        return new Constraint(row.getString(2), Kind.FOREIGN_KEY, columns(child), true, definition, table, referenced);
    }

    private List<Map.Entry<TableName, Constraint>> checks() {
        Map<TableName, List<Part>> parts = parts("""
                SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, 0, '', FALSE
                FROM INFORMATION_SCHEMA.CONSTRAINT_COLUMN_USAGE ORDER BY COLUMN_NAME""");
        Map<TableName, List<String>> clauses = grouped(H2Meta.list(
                sql,
                "SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, CHECK_CLAUSE FROM INFORMATION_SCHEMA.CHECK_CONSTRAINTS",
                row -> Map.entry(name(row, 1), row.getString(3))));
        return H2Meta.list(sql, """
                SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME
                FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS WHERE CONSTRAINT_TYPE = 'CHECK'""", row -> {
            TableName table = name(row, 3);
            List<Part> own = parts.getOrDefault(name(row, 1), List.of()).stream()
                    .filter(part -> part.table().equals(table))
                    .toList();
            String clause = String.join("", clauses.getOrDefault(name(row, 1), List.of()));
            return own(row, Kind.CHECK, columns(own), "CHECK (" + clause + ")");
        });
    }

    /** An index's definition is what follows {@code CREATE [UNIQUE]}, less {@code INDEX name ON table}. */
    private List<Map.Entry<TableName, Constraint>> indexes() {
        Map<TableName, List<Part>> parts = parts("""
                SELECT INDEX_SCHEMA, INDEX_NAME, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, 0,
                  CONCAT(CASE ORDERING_SPECIFICATION WHEN 'DESC' THEN ' DESC' END,
                    CASE NULL_ORDERING WHEN 'FIRST' THEN ' NULLS FIRST' WHEN 'LAST' THEN ' NULLS LAST' END), IS_UNIQUE
                FROM INFORMATION_SCHEMA.INDEX_COLUMNS ORDER BY ORDINAL_POSITION""");
        return H2Meta.list(sql, """
                SELECT INDEX_SCHEMA, INDEX_NAME, TABLE_SCHEMA, TABLE_NAME, INDEX_TYPE_NAME, NULLS_DISTINCT
                FROM INFORMATION_SCHEMA.INDEXES WHERE NOT IS_GENERATED AND INDEX_TYPE_NAME <> 'PRIMARY KEY'""", row -> {
            String type = row.getString(5);
            boolean unique = type.startsWith("UNIQUE");
            Map<Boolean, List<Part>> leading = parts.getOrDefault(name(row, 1), List.of()).stream()
                    .collect(partitioningBy(part -> part.unique() || !unique));
            List<Part> covered = leading.getOrDefault(true, List.of());
            List<Part> included = leading.getOrDefault(false, List.of());
            boolean spatial = type.startsWith("SPATIAL");
            String definition = spatial
                    ? "SPATIAL (" + Sql.quote(columns(covered)) + ")"
                    : nulls(row.getString(6))
                            + ordered(covered)
                            + (included.isEmpty() ? "" : " INCLUDE " + ordered(included));
            return own(row, unique ? Kind.UNIQUE_INDEX : Kind.INDEX, columns(covered), definition);
        });
    }

    private static Map.Entry<TableName, Constraint> own(
            ResultSet row, Kind kind, List<String> columns, String definition) throws SQLException {
        return Map.entry(
                name(row, 3),
                new Constraint(row.getString(2), kind, columns, kind != Kind.CHECK, definition, null, List.of()));
    }

    private Map<TableName, List<Part>> parts(String query) {
        return grouped(H2Meta.list(
                sql,
                query,
                row -> Map.entry(
                        name(row, 1),
                        new Part(name(row, 3), row.getString(5), row.getInt(6), row.getString(7), row.getBoolean(8)))));
    }

    private static <T> Map<TableName, List<T>> grouped(List<Map.Entry<TableName, T>> entries) {
        return entries.stream().collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
    }

    private static List<String> columns(List<Part> parts) {
        return parts.stream().map(Part::column).toList();
    }

    private static String ordered(List<Part> parts) {
        return parts.stream()
                .map(part -> Sql.quote(part.column()) + part.order())
                .collect(joining(", ", "(", ")"));
    }

    private static String nulls(@Nullable String distinct) {
        return switch (requireNonNullElse(distinct, "YES")) {
            case "NO" -> "NULLS NOT DISTINCT ";
            case "ALL" -> "NULLS ALL DISTINCT ";
            default -> "";
        };
    }
}
