package dev.recordferry.database.mysql.catalog;

import static dev.recordferry.database.mysql.catalog.ShowCreateTable.quotedNames;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Constraint.Kind;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Sequence;
import dev.recordferry.model.catalog.TableOutline;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the definitions of the tables in a connection's database, with nothing but {@code SELECT}. Every {@link
 * TableName} has the schema {@code ""}, except that of a foreign key's parent in another database. In the definitions:
 *
 * <ul>
 *   <li>{@code type.sql} has {@code unsigned} and {@code CHARACTER SET}; the collation is the column's;
 *   <li>{@code defaultValue} is an expression, or {@code ON UPDATE} and one, or both: see {@link #defaultClause};
 *   <li>{@code generated} is what follows {@code GENERATED ALWAYS AS}, such as {@code ("a" + 1) STORED};
 *   <li>a constraint's {@code definition} is its item in {@code CREATE TABLE} without its name, such as {@code UNIQUE KEY
 *       ("a"(9) DESC)} or {@code FULLTEXT KEY ("a")}: see {@link #clause};
 *   <li>constraints of one kind are in the server's order. An application-time period counts as a check;
 *   <li>{@code partitionBy} is all that follows {@code PARTITION BY}, the partitions too.
 * </ul>
 */
public record TableCatalog(Sql sql) {

    private static final String PERIOD = "PERIOD ";
    private static final String ON_UPDATE = "ON UPDATE ";
    private static final Pattern AFTER_DEFAULT =
            Pattern.compile("AUTO_INCREMENT|COMMENT|CHECK|INVISIBLE|WITHOUT|WITH|REF_SYSTEM_ID|ON|COLUMN_FORMAT");

    /** The AUTO_INCREMENT counter's {@code last} is one less than its next value. {@code storage} names the engine. */
    public record TableInfo(Table table, Optional<Sequence> counter, String storage, TableAttributes attributes) {}

    private record ShowColumn(String name, String type, boolean nullable, Optional<String> collation) {
        static ShowColumn read(ResultSet row) throws SQLException {
            Optional<String> collation = Optional.ofNullable(row.getString(3));
            return new ShowColumn(row.getString(1), row.getString(2), "YES".equals(row.getString(4)), collation);
        }
    }

    /** The tables on which the user has any privilege, in the order of their names. The server hides the others. */
    public List<TableName> names() {
        return sql.list("SHOW FULL TABLES", row -> Map.entry(row.getString(1), row.getString(2))).stream()
                .filter(table -> Set.of("BASE TABLE", "SYSTEM VERSIONED").contains(table.getValue()))
                .map(table -> new TableName("", table.getKey()))
                .sorted()
                .toList();
    }

    /** The storage engines that have snapshots and rollback. */
    public Set<String> transactionalEngines() {
        return Set.copyOf(sql.texts(
                "SELECT engine FROM information_schema.engines WHERE transactions = 'YES' AND engine <> 'Aria'"));
    }

    public TableInfo read(TableName name) {
        return read(name, name.name());
    }

    /** Needs some privilege on the whole table, which need not be {@code SELECT}. It may be in another database. */
    public TableOutline outline(TableName name) {
        String quoted = name.schema().isEmpty() ? Sql.quote(name.name()) : Sql.quote(name);
        List<String> shown = sql.about(name).list("SHOW CREATE TABLE " + quoted, row -> row.getString(2));
        List<String> columns = new ArrayList<>();
        List<TableName> parents = new ArrayList<>();
        for (List<String> item : ShowCreateTable.parse(shown.get(0)).items()) {
            if (item.get(0).startsWith("\"")) {
                columns.add(quotedNames(item.get(0)).get(0));
            } else if (item.get(0).equals("CONSTRAINT")) {
                Optional.ofNullable(constraint(item, List.of()).references())
                        .ifPresent(parent -> parents.add(resolve(parent, name)));
            }
        }
        return new TableOutline(columns, parents);
    }

    /** The server names a parent relative to its child's database, which need not be the connection's. */
    private TableName resolve(TableName parent, TableName child) {
        if (parent.schema().isEmpty()) {
            return new TableName(child.schema(), parent.name());
        }
        String own = sql.text("SELECT DATABASE()");
        boolean isOwn = sql.number("SELECT @@lower_case_table_names") == 0
                ? parent.schema().equals(own)
                : parent.schema().equalsIgnoreCase(own);
        return isOwn ? new TableName("", parent.name()) : parent;
    }

    /** Reads a table that is stored under another name for now, as a shadow table is. */
    public TableInfo read(TableName name, String storedAs) {
        List<String> shown = sql.about(name).list("SHOW CREATE TABLE " + Sql.quote(storedAs), row -> row.getString(2));
        ShowCreateTable created = ShowCreateTable.parse(shown.get(0));
        Map<String, ShowColumn> described = new HashMap<>();
        sql.about(name)
                .list("SHOW FULL COLUMNS FROM " + Sql.quote(storedAs), ShowColumn::read)
                .forEach(column -> described.put(column.name(), column));
        List<Column> columns = new ArrayList<>();
        List<Constraint> constraints = new ArrayList<>();
        for (List<String> item : created.items()) {
            if (item.get(0).startsWith("\"")) {
                ShowColumn column = described.get(quotedNames(item.get(0)).get(0));
                if (column == null) {
                    throw new FerryException(
                            "The user cannot see all columns of " + name,
                            "Have an administrator GRANT SELECT on the whole table.");
                }
                String characterSet = column.collation().orElse("binary").split("_", 2)[0];
                var literals = new ExactLiterals(sql.about(name), Sql.quote(storedAs), item.get(0), characterSet);
                columns.add(column(name, column, item, constraints, literals));
            } else if (!item.get(0).equals("PERIOD")) {
                constraints.add(constraint(item, constraints));
            } else if (!item.get(2).equals("SYSTEM_TIME")) {
                String period = quotedNames(item.get(2)).get(0);
                constraints.add(new Constraint(
                        period, Kind.CHECK, quotedNames(item.get(3)), false, PERIOD + item.get(3), null, List.of()));
            }
        }
        constraints.sort(Comparator.comparing(Constraint::kind));
        Table plain = Table.of(name, List.copyOf(columns), List.copyOf(constraints));
        Table table = new Table(
                name, plain.columns(), plain.key(), plain.constraints(), List.of(), created.partitioning(), List.of());
        Optional<Sequence> counter = columns.stream()
                .filter(column -> column.sequence() != null)
                .findFirst()
                .map(column -> counter(column, created));
        return new TableInfo(table, counter, created.option("ENGINE").orElse(""), TableAttributes.of(table, created));
    }

    /** A column's {@code DEFAULT} and {@code ON UPDATE}, with a space before; empty if it has neither. */
    public static String defaultClause(Column column) {
        String value = column.defaultValue();
        return value == null ? "" : (value.startsWith(ON_UPDATE) ? " " : " DEFAULT ") + value;
    }

    public static boolean isPeriod(Constraint constraint) {
        return constraint.definition().startsWith(PERIOD);
    }

    /** A constraint or index as {@code CREATE TABLE} lists it, and as {@code ALTER TABLE ... ADD} takes it. */
    public static String clause(Constraint constraint) {
        String name = Sql.quote(constraint.name());
        String definition = constraint.definition();
        if (isPeriod(constraint)) {
            return "PERIOD FOR " + name + " " + definition.substring(PERIOD.length());
        }
        int afterKey = definition.indexOf("KEY ") + "KEY ".length();
        return switch (constraint.kind()) {
            case PRIMARY_KEY -> definition;
            case CHECK, FOREIGN_KEY -> "CONSTRAINT " + name + " " + definition;
            default -> definition.substring(0, afterKey) + name + " " + definition.substring(afterKey);
        };
    }

    /** @param constraints receives the column's own check, if it has one */
    private static Column column(
            TableName table,
            ShowColumn column,
            List<String> words,
            List<Constraint> constraints,
            ExactLiterals literals) {
        String collation = column.collation().orElse(null);
        String type = literals.type(column.type().replaceFirst(" /\\*[^']*\\*/$", ""))
                + (collation == null ? "" : " CHARACTER SET " + collation.split("_", 2)[0]);
        String check = after(words, "CHECK");
        if (type.equals("longtext CHARACTER SET utf8mb4") && ("(json_valid(" + words.get(0) + "))").equals(check)) {
            type = "json";
            collation = null;
        } else if (check != null) {
            constraints.add(new Constraint(
                    column.name(), Kind.CHECK, quotedNames(check), false, "CHECK " + check, null, List.of()));
        }
        for (String word : words) {
            if (word.matches("/\\*!\\d+ SRID \\d+ \\*/")) {
                type += " " + word;
            }
        }
        String expression = after(words, "AS");
        String generated = expression == null || !expression.startsWith("(")
                ? null
                : expression + (words.contains("STORED") ? " STORED" : " VIRTUAL");
        boolean autoIncrement = words.contains("AUTO_INCREMENT");
        return new Column(
                column.name(),
                0,
                DataTypes.of(type),
                column.nullable(),
                collation,
                literals.defaultValue(defaultValue(words)),
                generated,
                generated == null ? List.of() : quotedNames(generated),
                autoIncrement ? "BY DEFAULT" : null,
                autoIncrement ? new TableName("", table.name() + "_" + column.name() + "_seq") : null,
                false);
    }

    private static @Nullable String defaultValue(List<String> words) {
        String value = words.stream()
                .dropWhile(word -> !word.equals("DEFAULT"))
                .skip(1)
                .takeWhile(word -> !AFTER_DEFAULT.matcher(word).matches() && !word.startsWith("/*"))
                .collect(joining(" "));
        String onUpdate = after(words, "UPDATE");
        String both =
                ((value.equals("NULL") ? "" : value) + (onUpdate == null ? "" : " " + ON_UPDATE + onUpdate)).strip();
        return both.isEmpty() ? null : both;
    }

    /** @param earlier has the table's period, if there is one */
    private static Constraint constraint(List<String> item, List<Constraint> earlier) {
        List<String> words = new ArrayList<>(item);
        String name = "PRIMARY";
        if (words.get(0).equals("CONSTRAINT")) {
            words.remove(0);
            name = quotedNames(words.remove(0)).get(0);
        } else if (!words.get(0).equals("PRIMARY")) {
            name = quotedNames(words.remove(words.indexOf("KEY") + 1)).get(0);
        }
        String definition = String.join(" ", words);
        String covered =
                words.stream().filter(word -> word.startsWith("(")).findFirst().orElseThrow();
        List<String> columns = new ArrayList<>(quotedNames(covered));
        if (covered.endsWith(" WITHOUT OVERLAPS)")) {
            columns.remove(columns.size() - 1);
            earlier.stream().filter(TableCatalog::isPeriod).forEach(period -> columns.addAll(period.columns()));
        }
        if (words.get(0).equals("FOREIGN")) {
            int at = words.indexOf("REFERENCES");
            List<String> parent = quotedNames(words.get(at + 1));
            String database = words.get(at + 1).equals(Sql.quote(parent.get(0))) ? "" : parent.get(0);
            TableName references = new TableName(database, parent.get(parent.size() - 1));
            List<String> referenced = quotedNames(words.get(at + 2));
            return new Constraint(name, Kind.FOREIGN_KEY, columns, true, definition, references, referenced);
        }
        Kind kind = switch (words.get(0)) {
            case "PRIMARY" -> Kind.PRIMARY_KEY;
            case "UNIQUE" -> Kind.UNIQUE;
            case "CHECK" -> Kind.CHECK;
            default -> Kind.INDEX;
        };
        // A value that is unique by its prefix is unique in full, so an index on a prefix still counts as plain.
        boolean plain = kind != Kind.CHECK
                && ShowCreateTable.parts(covered).stream()
                        .allMatch(part -> part.startsWith("\"") && !part.endsWith("OVERLAPS"));
        return new Constraint(name, kind, columns, plain, definition, null, List.of());
    }

    private static Sequence counter(Column column, ShowCreateTable created) {
        DataType type = column.type();
        int bits = Math.min(63, requireNonNullElse(type.size(), 64) - (DataTypes.unsigned(type) ? 0 : 1));
        long max = (1L << bits) - 1;
        Long last = created.option("AUTO_INCREMENT")
                .map(next -> new BigInteger(next).subtract(BigInteger.ONE))
                .map(used -> used.min(BigInteger.valueOf(max)).longValue())
                .orElse(null);
        return new Sequence(requireNonNull(column.sequence()), type.sql(), 1, 1, 1, max, false, true, last);
    }

    private static @Nullable String after(List<String> words, String word) {
        int at = words.indexOf(word);
        return at < 0 ? null : words.get(at + 1);
    }
}
