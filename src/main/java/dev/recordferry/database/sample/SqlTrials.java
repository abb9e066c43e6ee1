package dev.recordferry.database.sample;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Column;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has the server judge candidate values without writing them: it selects the table's checks from a list of rows. */
public final class SqlTrials {
    /** The engine's part. */
    public interface Server {
        /**
         * A query that gives these rows, typed and named as these columns, or fails if a type refuses a value. Nothing if
         * that is known without asking.
         *
         * @param number the place of these rows among those that {@link #count} is given
         */
        Optional<String> select(List<Column> columns, List<List<@Nullable String>> rows, int number);

        /** What a generated column would hold. */
        String generate(Column column);

        /**
         * Runs a query with one row of numbers. A failure leaves the snapshot usable.
         *
         * @param rows by number, the rows of each {@link #select}
         * @throws Refused if it fails
         */
        List<Long> count(String query, Map<Integer, List<List<@Nullable String>>> rows);
    }

    /** The query of a trial failed. The server's message is dropped, since it may quote a value. */
    public static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final boolean forValue;

        /** A query may also fail whatever its values are, as for a function that this user may not call. */
        public Refused(boolean forValue) {
            this.forValue = forValue;
        }
    }

    /** Every engine's text types take such a value, if it is short enough. */
    private static final Pattern ASCII = Pattern.compile("[\\x01-\\x7f]*");

    private static final Pattern TEXT_TYPE =
            Pattern.compile("(?i)(character varying|varchar|(medium|long)?text)([( ].*)?");

    /** Servers limit the number of fields in a result. */
    private static final int TRIALS_IN_A_QUERY = 100;

    /** A trial that the server must judge, by a query that counts its bad rows. */
    private record Question(int number, String query, List<List<@Nullable String>> rows) {}

    private final Catalog catalog;
    private final Server server;

    SqlTrials(Catalog catalog, Server server) {
        this.catalog = catalog;
        this.server = server;
    }

    /** The rows of the trials have these fields. */
    List<Boolean> run(Table table, List<String> fields, List<Map.Entry<String, List<byte[]>>> trials) {
        List<Boolean> accepted = new ArrayList<>(Collections.nCopies(trials.size(), true));
        List<Question> questions = new ArrayList<>();
        for (int i = 0; i < trials.size(); i++) {
            accepted.set(i, prepare(table, fields, trials.get(i), i, questions));
        }
        for (int i = 0; i < questions.size(); i += TRIALS_IN_A_QUERY) {
            ask(questions.subList(i, Math.min(questions.size(), i + TRIALS_IN_A_QUERY)), accepted);
        }
        return accepted;
    }

    /** Returns false if the trial fails already, and adds a question if only the server can tell. */
    private boolean prepare(
            Table table,
            List<String> fields,
            Map.Entry<String, List<byte[]>> trial,
            int number,
            List<Question> questions) {
        Column column = table.column(trial.getKey()).orElseThrow();
        Set<String> changed = new HashSet<>(Set.of(column.name()));
        List<Column> generated = table.columns().stream()
                .filter(other -> !Collections.disjoint(other.inputs(), changed) && changed.add(other.name()))
                .toList();
        List<Constraint> checks = checks(table)
                .filter(check -> !Collections.disjoint(check.columns(), changed))
                .toList();
        Set<String> read = new LinkedHashSet<>(List.of(column.name()));
        checks.forEach(check -> read.addAll(check.columns()));
        generated.forEach(other -> read.addAll(other.inputs()));
        generated.forEach(other -> read.remove(other.name()));
        List<Column> columns = read.stream()
                .filter(fields::contains)
                .flatMap(name -> table.column(name).stream())
                .toList();
        List<List<@Nullable String>> rows = trial.getValue().stream()
                .map(row -> pick(row, fields, columns))
                .distinct()
                .toList();
        if (!rows.stream().allMatch(row -> fits(column, row.get(0)))) {
            return false;
        }
        boolean plainText = changed.size() == 1
                && checks.isEmpty()
                && TEXT_TYPE.matcher(column.type().sql()).matches()
                && !column.type().array();
        if (rows.isEmpty()
                || (plainText
                        && rows.stream()
                                .allMatch(row -> ASCII.matcher(String.valueOf(row.get(0)))
                                        .matches()))) {
            return true;
        }
        Optional<String> select = server.select(columns, rows, number);
        select.ifPresent(
                query -> questions.add(new Question(number, countBad(table, column, query, generated, checks), rows)));
        return select.isPresent();
    }

    private static List<@Nullable String> pick(byte[] row, List<String> fields, List<Column> columns) {
        List<@Nullable String> values = new ArrayList<>();
        for (Column column : columns) {
            int start = Lines.fieldStart(row, fields.indexOf(column.name()));
            values.add(Lines.value(row, start, Lines.fieldEnd(row, start)));
        }
        return values;
    }

    private Stream<Constraint> checks(Table table) {
        return Stream.concat(
                table.constraints().stream()
                        .filter(check -> check.kind() == Constraint.Kind.CHECK
                                && !check.definition().matches("(?s).* NOT ENFORCED( \\*/)?")),
                table.parents().stream()
                        .flatMap(parent -> catalog.table(parent).stream())
                        .flatMap(this::checks)
                        .filter(check -> !check.definition().contains(" NO INHERIT")));
    }

    private static boolean fits(Column column, @Nullable String value) {
        return value == null ? column.nullable() : value.codePointCount(0, value.length()) <= length(column);
    }

    private static int length(Column column) {
        DataType type = column.type();
        return (type.holds(DataType.Kind.TEXT) || type.holds(DataType.Kind.PADDED_TEXT)) && type.size() != null
                ? type.size()
                : Integer.MAX_VALUE;
    }

    private String countBad(
            Table table, Column column, String select, List<Column> generated, List<Constraint> checks) {
        String alias = Sql.quote(table.name().name());
        String from = "(" + select + ") " + alias;
        List<String> bad = new ArrayList<>(List.of("FALSE"));
        for (Constraint check : checks) {
            String definition = check.definition();
            bad.add("NOT " + definition.substring(definition.indexOf('('), definition.lastIndexOf(')') + 1));
        }
        for (Column other : generated) {
            String name = Sql.quote(other.name());
            from = "(SELECT " + alias + ".*, " + server.generate(other) + " AS " + name + " FROM " + from + ") "
                    + alias;
            if (!other.nullable()) {
                bad.add(name + " IS NULL");
            }
            if (length(other) < Integer.MAX_VALUE) {
                bad.add("CHAR_LENGTH(" + name + ") > " + length(other));
            }
        }
        // A value that nothing reads might not be computed.
        String computed = Stream.concat(Stream.of(column), generated.stream())
                .map(each -> " + 0 * COUNT(" + Sql.quote(each.name()) + ")")
                .collect(joining());
        return "(SELECT COUNT(CASE WHEN " + String.join(" OR ", bad) + " THEN 1 END)" + computed + " FROM " + from
                + ")";
    }

    /** One bad value fails the whole query, which is then asked in halves. */
    private void ask(List<Question> questions, List<Boolean> accepted) {
        try {
            List<Long> bad = server.count(
                    questions.stream().map(Question::query).collect(joining(", ", "SELECT ", "")),
                    questions.stream().collect(toMap(Question::number, Question::rows)));
            IntStream.range(0, bad.size())
                    .forEach(i -> accepted.set(questions.get(i).number(), bad.get(i) == 0));
        } catch (Refused refused) {
            if (questions.size() == 1) {
                accepted.set(questions.get(0).number(), !refused.forValue);
            } else {
                ask(questions.subList(0, questions.size() / 2), accepted);
                ask(questions.subList(questions.size() / 2, questions.size()), accepted);
            }
        }
    }

    /** For {@link Server#count}: the first row of a result. */
    public static List<Long> numbers(ResultSet result) throws SQLException {
        result.next();
        List<Long> numbers = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            numbers.add(result.getLong(i));
        }
        return numbers;
    }
}
