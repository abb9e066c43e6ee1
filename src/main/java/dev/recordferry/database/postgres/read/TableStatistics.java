package dev.recordferry.database.postgres.read;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.catalog.Relations.Relation;
import dev.recordferry.database.postgres.catalog.ServerState;
import dev.recordferry.database.versions.RowVersions.Activity;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How many rows were ever written to and deleted from the largest exported tables, by the server's statistics. Those lag, count
 * rollbacks and can be switched off, so nothing but speed may depend on them.
 *
 * @param totals by the oid of a table or partition
 */
public record TableStatistics(Map<Long, Activity> totals) {
    /** The limit keeps the heartbeat small. */
    private static final String QUERY = """
            SELECT oid, pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid), pg_stat_get_tuples_deleted(oid)
            FROM pg_class WHERE oid = ANY (%s) AND relkind = 'r' AND relpages >= 1000 ORDER BY relpages DESC, oid LIMIT 32""";

    private static final Pattern ENTRY = Pattern.compile(" (\\d{1,10})=(\\d{1,18}),(\\d{1,18})");
    private static final Activity NONE = new Activity(0, 0);

    static TableStatistics read(Sql sql, List<Relation> relations) {
        Map<Long, Activity> totals = new TreeMap<>();
        ServerState.ifAvailable(
                sql,
                QUERY.formatted(Relations.oids(relations)),
                row -> totals.put(row.getLong(1), new Activity(row.getLong(2), row.getLong(3))));
        return new TableStatistics(totals);
    }

    /**
     * How many rows of these relations were written or deleted since a position of {@link XminFilter}. Call it in
     * auto-commit mode.
     */
    public static long changedRows(Sql sql, List<Relation> relations, String position) {
        TableStatistics earlier = parse(position);
        List<Relation> known = relations.stream()
                .filter(relation -> earlier.totals.containsKey(relation.oid()))
                .toList();
        sql.run("BEGIN");
        Activity changed = read(sql, known).since(earlier, known);
        sql.run("COMMIT");
        return changed.written() + changed.deleted();
    }

    /** Passes over what it cannot read. */
    static TableStatistics parse(String text) {
        Map<Long, Activity> totals = new TreeMap<>();
        Matcher entry = ENTRY.matcher(text);
        while (entry.find()) {
            totals.put(
                    Long.valueOf(entry.group(1)),
                    new Activity(Long.parseLong(entry.group(2)), Long.parseLong(entry.group(3))));
        }
        return new TableStatistics(totals);
    }

    /** Such as {@code " 16384=9000,120 16390=500,0"}. */
    String text() {
        return totals.entrySet().stream()
                .map(table -> " " + table.getKey() + "=" + table.getValue().written() + ","
                        + table.getValue().deleted())
                .collect(joining());
    }

    /** In these relations together. */
    Activity since(TableStatistics earlier, List<Relation> relations) {
        long written = 0;
        long deleted = 0;
        for (Relation relation : relations) {
            Activity now = totals.getOrDefault(relation.oid(), NONE);
            Activity before = earlier.totals.getOrDefault(relation.oid(), NONE);
            written += Math.max(0, now.written() - before.written());
            deleted += Math.max(0, now.deleted() - before.deleted());
        }
        return new Activity(written, deleted);
    }
}
