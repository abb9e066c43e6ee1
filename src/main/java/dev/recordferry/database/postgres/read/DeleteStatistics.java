package dev.recordferry.database.postgres.read;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations.Relation;
import dev.recordferry.database.postgres.catalog.ServerState;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * How many rows were ever deleted from the largest tables, by the server's statistics. Those lag, count rollbacks and
 * can be switched off, so they only choose the quicker of two exact ways to count a table.
 *
 * @param deleted by the oid of a table or partition
 */
record DeleteStatistics(Map<Long, Long> deleted) {
    /** The limit keeps the heartbeat small. */
    private static final String QUERY = """
            SELECT oid, pg_stat_get_tuples_deleted(oid) FROM pg_class
            WHERE relkind = 'r' AND relpages >= 1000 AND pg_stat_get_tuples_deleted(oid) > 0
            ORDER BY relpages DESC, oid LIMIT 32""";

    static DeleteStatistics read(Sql sql) {
        Map<Long, Long> deleted = new TreeMap<>();
        ServerState.ifAvailable(sql, QUERY, row -> deleted.put(row.getLong(1), row.getLong(2)));
        return new DeleteStatistics(deleted);
    }

    /** Such as {@code " 16384=120 16390=7"}. */
    String text() {
        return deleted.keySet().stream().map(oid -> " " + entry(oid)).collect(joining());
    }

    /** @param earlier an earlier {@link #text} */
    boolean changedSince(String earlier, List<Relation> relations) {
        Set<String> before = Arrays.stream(earlier.split(" ", -1)).collect(Collectors.toSet());
        return relations.stream()
                .map(Relation::oid)
                .anyMatch(oid -> deleted.containsKey(oid) && !before.contains(entry(oid)));
    }

    private String entry(long oid) {
        return oid + "=" + deleted.get(oid);
    }
}
