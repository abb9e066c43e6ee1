package dev.recordferry.database.mysql.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Violation;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Key;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the reasons why rows do not fit. */
public final class ViolationCollector {
    private final Sql sql;
    private final List<Violation> found = new ArrayList<>();

    public ViolationCollector(Sql sql) {
        this.sql = sql;
    }

    /** What some rows of a table run against. */
    public record Reason(Violation.Kind kind, TableName table, List<String> columns, String subject) {}

    public boolean find(Violation.Reason r, List<Column> key, List<String> fields, String rows) {
        return find(new Reason(r.kind(), r.table(), r.columns(), r.subject()), key, fields, rows);
    }

    public boolean findDuplicates(
            Violation.Reason r, List<Column> key, List<String> fields, List<String> values, String rows) {
        return findTwins(new Reason(r.kind(), r.table(), r.columns(), r.subject()), key, fields, values, rows);
    }

    /**
     * Notes the rows of a query, if it has any.
     *
     * @param fields where the query has the key's columns
     * @param rows what follows FROM
     */
    public boolean find(Reason reason, List<Column> key, List<String> fields, String rows) {
        String shown = IntStream.range(0, key.size())
                .mapToObj(i -> (key.get(i).type().holds(DataType.Kind.BINARY)
                                ? ", CONCAT(CHAR(92 USING ascii), 'x', LOWER(HEX(%s)))"
                                : ", CONCAT(%s)")
                        .formatted(fields.get(i)))
                .collect(joining());
        List<String> names = key.stream().map(Column::name).toList();
        List<Map.Entry<Long, Key>> first =
                sql.list("SELECT COUNT(*) OVER ()" + shown + " FROM " + rows + " LIMIT " + Violation.KEYS, row -> {
                    List<@Nullable String> values = new ArrayList<>();
                    for (int i = 0; i < key.size(); i++) {
                        values.add(row.getString(i + 2));
                    }
                    return Map.entry(row.getLong(1), new Key(names, values));
                });
        if (!first.isEmpty()) {
            add(
                    reason,
                    first.get(0).getKey(),
                    first.stream().map(Map.Entry::getValue).toList());
        }
        return !first.isEmpty();
    }

    /** As {@link #find}, for the rows that share these values with another. */
    public boolean findTwins(Reason reason, List<Column> key, List<String> fields, List<String> values, String rows) {
        List<String> named =
                IntStream.range(0, key.size()).mapToObj(i -> "k" + i).toList();
        return find(
                reason,
                key,
                named,
                "(SELECT %sCOUNT(*) OVER (PARTITION BY %s) AS twins FROM %s WHERE %s) counted WHERE twins > 1"
                        .formatted(
                                IntStream.range(0, key.size())
                                        .mapToObj(i -> fields.get(i) + " AS " + named.get(i) + ", ")
                                        .collect(joining()),
                                String.join(", ", values),
                                rows,
                                RowConditions.noneNull(values)));
    }

    /** Rows with one reason make one blocker, however often some are added. */
    synchronized void add(Reason reason, long rows, List<Key> keys) {
        Optional<Violation> earlier = found.stream()
                .filter(old -> reason.equals(new Reason(old.kind(), old.table(), old.columns(), old.subject())))
                .findFirst();
        earlier.ifPresent(found::remove);
        found.add(new Violation(
                reason.kind(),
                reason.table(),
                reason.columns(),
                reason.subject(),
                rows + earlier.map(Violation::rows).orElse(0L),
                Stream.concat(earlier.stream().flatMap(old -> old.keys().stream()), keys.stream())
                        .filter(key -> !key.columns().isEmpty())
                        .limit(Violation.KEYS)
                        .toList()));
    }

    /** Notes the server's own words, for rows that no query has found. */
    void add(TableName table, String said) {
        add(new Reason(Violation.Kind.OTHER, table, List.of(), said), 1, List.of());
    }

    synchronized boolean any(TableName table) {
        return found.stream().anyMatch(blocker -> blocker.table().equals(table));
    }

    /** Also forgets them. */
    public synchronized void throwIfAny() {
        List<Violation> all = List.copyOf(found);
        found.clear();
        if (!all.isEmpty()) {
            throw new ViolationsException(all, null);
        }
    }

    synchronized void forget() {
        found.clear();
    }
}
