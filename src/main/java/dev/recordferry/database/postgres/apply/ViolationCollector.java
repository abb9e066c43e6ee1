package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Violation;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.model.Key;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers the reasons why rows do not fit. */
public final class ViolationCollector {
    private final Sql sql;
    private final List<Violation> found = new ArrayList<>();

    public ViolationCollector(Sql sql) {
        this.sql = sql;
    }

    /**
     * Notes the rows of a query as a blocker, if it has any. A query that fails finds nothing, so that it hides no other.
     *
     * @param key the columns of the query to name rows by
     */
    boolean find(
            Violation.Kind kind, TableName table, List<String> columns, String subject, List<String> key, String rows) {
        int before = found.size();
        sql.tryWithSavepoint(() -> require(kind, table, columns, subject, key, rows));
        return found.size() > before;
    }

    /** As {@link #find}, but a query that fails throws. */
    boolean require(
            Violation.Kind kind, TableName table, List<String> columns, String subject, List<String> key, String rows) {
        List<Map.Entry<Long, List<String>>> first = sql.list(
                "SELECT count(*) OVER (), " + keyTexts(key) + " FROM (" + rows + ") found LIMIT " + Violation.KEYS,
                row -> Map.entry(row.getLong(1), Relations.texts(row, 2)));
        if (!first.isEmpty()) {
            List<Key> keys = key.isEmpty()
                    ? List.of()
                    : first.stream()
                            .map(row -> new Key(key, new ArrayList<>(row.getValue())))
                            .toList();
            found.add(new Violation(kind, table, columns, subject, first.get(0).getKey(), keys));
        }
        return !first.isEmpty();
    }

    /** Finds the rows that a statement failed on. If there are none, it failed for another reason. */
    public void findOrThrow(
            Sql.Failed failed,
            Violation.Kind kind,
            TableName table,
            List<String> columns,
            String subject,
            List<String> key,
            String rows) {
        if (!find(kind, table, columns, subject, key, rows)) {
            throwIfAny(failed);
            throw failed;
        }
    }

    /** SQL for the array of texts by which a blocker names a row. */
    static String keyTexts(List<String> key) {
        return key.stream()
                .map(column -> "concat(" + Sql.quote(column) + ")")
                .collect(joining(", ", "ARRAY[", "]::text[]"));
    }

    public void findOrThrow(Sql.Failed failed, Violation.Reason r, List<String> key, String rows) {
        findOrThrow(failed, r.kind(), r.table(), r.columns(), r.subject(), key, rows);
    }

    boolean any() {
        return !found.isEmpty();
    }

    public void throwIfAny(@Nullable Throwable cause) {
        if (any()) {
            throw new ViolationsException(List.copyOf(found), cause);
        }
    }
}
