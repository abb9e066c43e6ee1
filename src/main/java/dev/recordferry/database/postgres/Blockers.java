package dev.recordferry.database.postgres;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Blocker;
import dev.recordferry.database.RowsDoNotFit;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Key;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gathers the reasons why rows do not fit. */
final class Blockers {
    private final Sql sql;
    private final List<Blocker> found = new ArrayList<>();

    Blockers(Sql sql) {
        this.sql = sql;
    }

    /**
     * Notes the rows of a query as a blocker, if it has any. A query that fails finds nothing, so that it hides no other.
     *
     * @param key the columns of the query to name rows by
     */
    boolean find(
            Blocker.Kind kind, TableName table, List<String> columns, String subject, List<String> key, String rows) {
        int before = found.size();
        sql.attempt(() -> require(kind, table, columns, subject, key, rows));
        return found.size() > before;
    }

    /** As {@link #find}, but a query that fails throws. */
    boolean require(
            Blocker.Kind kind, TableName table, List<String> columns, String subject, List<String> key, String rows) {
        List<Map.Entry<Long, List<String>>> first = sql.list(
                "SELECT count(*) OVER (), " + keyTexts(key) + " FROM (" + rows + ") found LIMIT " + Blocker.KEYS,
                row -> Map.entry(row.getLong(1), Relations.texts(row, 2)));
        if (!first.isEmpty()) {
            List<Key> keys = key.isEmpty()
                    ? List.of()
                    : first.stream()
                            .map(row -> new Key(key, new ArrayList<>(row.getValue())))
                            .toList();
            found.add(new Blocker(kind, table, columns, subject, first.get(0).getKey(), keys));
        }
        return !first.isEmpty();
    }

    /** Finds the rows that a statement failed on. If there are none, it failed for another reason. */
    void findOrThrow(
            Sql.Failed failed,
            Blocker.Kind kind,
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

    boolean any() {
        return !found.isEmpty();
    }

    void throwIfAny(@Nullable Throwable cause) {
        if (any()) {
            throw new RowsDoNotFit(List.copyOf(found), cause);
        }
    }
}
