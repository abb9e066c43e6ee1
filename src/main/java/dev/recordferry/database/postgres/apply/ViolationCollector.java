package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Violation;
import dev.recordferry.database.Violation.Reason;
import dev.recordferry.database.Violations;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.model.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Collects violations by querying for the offending rows. */
public final class ViolationCollector extends Violations {
    private final Sql sql;

    public ViolationCollector(Sql sql) {
        this.sql = sql;
    }

    /**
     * Adds the rows of a query as a violation, and returns whether there were any.
     *
     * @param key the query's columns that identify a row in the report
     */
    boolean find(Reason reason, List<String> key, String query) {
        List<Map.Entry<Long, Key>> first = sql.about(reason.table())
                .list(
                        "SELECT count(*) OVER (), " + keyTexts(key) + " FROM (" + query + ") found LIMIT "
                                + Violation.KEYS,
                        row -> Map.entry(row.getLong(1), new Key(key, new ArrayList<>(Relations.texts(row, 2)))));
        if (!first.isEmpty()) {
            add(reason.forRows(
                    first.get(0).getKey(),
                    first.stream().map(Map.Entry::getValue).toList()));
        }
        return !first.isEmpty();
    }

    /** Like {@link #find}, but a query that fails finds nothing, so that it hides no other violation. */
    boolean tryFind(Reason reason, List<String> key, String query) {
        AtomicBoolean found = new AtomicBoolean();
        sql.tryWithSavepoint(() -> found.set(find(reason, key, query)));
        return found.get();
    }

    /** Finds the rows that made a statement fail. If there are none, it failed for another reason, which is thrown. */
    public void findOrThrow(Sql.Failed failed, Reason reason, List<String> key, String query) {
        if (!tryFind(reason, key, query)) {
            throwIfAny(failed);
            throw failed;
        }
    }

    /** SQL for a row's key as an array of text. */
    static String keyTexts(List<String> key) {
        return key.stream()
                .map(column -> "concat(" + Sql.quote(column) + ")")
                .collect(joining(", ", "ARRAY[", "]::text[]"));
    }
}
