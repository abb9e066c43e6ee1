package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.RowWriter.Counts;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKeyConstraint;
import dev.recordferry.database.postgres.catalog.ForeignKeyTriggers.Event;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType.Kind;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the staged rows. All tables that foreign keys connect are written by one statement, at whose end those keys
 * are checked, so that cycles need no order. Within a table, deletes come first and free their unique values.
 *
 * @param bulkChecks take the place of the server's triggers for some tables' inserts and deletes
 */
record ApplyStatements(TargetTables tables, CascadedDeletes cascades, List<BulkKeyCheck> bulkChecks) {
    /**
     * Rows are found fastest through the key's index, in key order, which visits each page once. The planner
     * underestimates what merge and hash joins cost, which read the whole table; it still hashes where no index helps.
     * Without hash aggregation, it sorts the deleted keys. Merge joins stay on for a key that may have no hash function,
     * such as {@code bit} or {@code money}, which would otherwise be joined in quadratic time.
     */
    private static final String PREFER_INDEX_LOOKUPS =
            "SET LOCAL enable_mergejoin = %b; SET LOCAL cpu_tuple_cost = 0.1; SET LOCAL enable_hashagg = off";

    private static final String SET_REPLICATION_ROLE = "SELECT set_config('session_replication_role', '%s', true)";

    private static final Set<Kind> CHEAP_TO_COMPARE = Set.of(Kind.INTEGER, Kind.TIMESTAMP, Kind.TIMESTAMP_TZ);

    /**
     * One CTE of the statement.
     *
     * @param counts how its rows are reported
     * @param updatesOrDeletes whether the server's statistics count its rows as updated or deleted
     */
    private record Cte(
            TableName table, String name, String sql, LongFunction<Counts> counts, boolean updatesOrDeletes) {}

    /**
     * Also counts the rows that foreign key actions deleted or updated: all that the server's statistics show beyond
     * those of our own statements.
     *
     * @param affected the tables that may be written, directly or by a cascade
     */
    void run(Set<TableName> affected, WriteCounts totals) {
        Sql sql = tables.sql();
        Set<TableName> written = new TreeSet<>(cascades.displacedFrom());
        tables.stages().stream().filter(StagingTable::writes).forEach(stage -> written.add(stage.name()));
        Set<TableName> cascading = tables.foreignKeys().stream()
                .map(ForeignKeyConstraint::key)
                .filter(ForeignKey::changesChildren)
                .map(ForeignKey::child)
                .filter(affected::contains)
                .collect(toSet());
        Map<TableName, Long> before = updatedOrDeleted(cascading);
        bulkChecks.forEach(check -> check.prepare(sql));
        sql.run(PREFER_INDEX_LOOKUPS.formatted(
                tables.stages().stream().filter(StagingTable::writes).anyMatch(ApplyStatements::hasKeyOfUnknownType)));
        Set<TableName> plannedAsEmpty = plannedAsEmpty();
        Map<TableName, Long> direct = new HashMap<>();
        for (List<TableName> connected : tables.graph().connectedGroups(written)) {
            List<Cte> ctes = new ArrayList<>();
            connected.forEach(table -> addCtes(table, plannedAsEmpty.contains(table), ctes));
            // The CTEs run in the order in which their results are read.
            String statement = "WITH " + Sql.join(ctes, cte -> cte.name() + " AS (" + cte.sql() + ")\n")
                    + "SELECT ARRAY[" + Sql.join(ctes, cte -> "(SELECT count(*) FROM " + cte.name() + ")") + "]";
            Long[] rows = sql.about("the tables " + Wording.list(connected))
                    .list(statement, row -> (Long[]) row.getArray(1).getArray())
                    .get(0);
            for (int i = 0; i < ctes.size(); i++) {
                Cte cte = ctes.get(i);
                totals.add(cte.table(), cte.counts().apply(rows[i]));
                direct.merge(cte.table(), cte.updatesOrDeletes() ? rows[i] : 0, Long::sum);
            }
        }
        BulkKeyCheck.runAll(bulkChecks, tables);
        sql.run("RESET enable_mergejoin; RESET cpu_tuple_cost; RESET enable_hashagg");
        updatedOrDeleted(cascading)
                .forEach((table, after) -> totals.cascaded(
                        table, Math.max(0, after - before.getOrDefault(table, 0L) - direct.getOrDefault(table, 0L))));
    }

    private void addCtes(TableName name, boolean plannedAsEmpty, List<Cte> ctes) {
        if (cascades.displacedFrom().contains(name)) {
            String delete = "DELETE FROM " + tables.relations().get(name).ownRows() + " t WHERE "
                    + CascadedDeletes.displaced("t");
            add(ctes, name, delete + " RETURNING 1", rows -> new Counts(0, 0, 0, 0, 0, rows, 0), true);
        }
        StagingTable stage = tables.stage(name).orElse(null);
        if (stage == null) {
            return;
        }
        if (stage.deletesRows()) {
            String delete = "DELETE FROM " + stage.table() + " t WHERE " + stage.deleted("t");
            addChecked(ctes, name, Event.DELETE, delete, rows -> new Counts(0, 0, rows, 0, 0, 0, 0));
        }
        if (stage.hasUpserts()) {
            addUpserts(stage, plannedAsEmpty, ctes);
        }
    }

    private void addUpserts(StagingTable stage, boolean plannedAsEmpty, List<Cte> ctes) {
        TableName name = stage.name();
        List<Column> written = stage.destination().columns().values().stream()
                .filter(column -> column.generated() == null)
                .toList();
        String deleteToReinsert = "DELETE FROM %s t USING %s s WHERE %s AND s.%s RETURNING t.*"
                .formatted(stage.table(), stage.upserts(), stage.sameKey("s", "t"), StagingTable.REINSERT);
        String deletedRows = stage.reinserts() ? add(ctes, name, deleteToReinsert, rows -> Counts.NONE, true) : null;
        String missing = addUpdate(stage, written, ctes);
        if (plannedAsEmpty && !stage.key().isEmpty()) {
            // As a CTE of their own, all are found before the first is inserted.
            missing = "TABLE " + addUncounted(ctes, name, missing);
        }
        if (deletedRows != null) {
            List<Column> own = stage.target().columns().stream()
                    .filter(column -> column.generated() == null && !written.contains(column))
                    .toList();
            String reinsert =
                    insert(stage, Stream.concat(written.stream(), own.stream()).toList()) + list("s.", written)
                            + (own.isEmpty() ? "" : ", " + list("t.", own)) + " FROM " + deletedRows + " t JOIN "
                            + stage.upserts() + " s ON " + stage.sameKey("s", "t") + " RETURNING 1";
            add(ctes, name, reinsert, ApplyStatements::asUpdated, false);
        }
        List<Column> inserted = Stream.concat(
                        written.stream(), stage.destination().fills().stream().map(TableMapping.Fill::column))
                .toList();
        String insert = insert(stage, inserted) + list("s.", inserted) + " FROM (" + missing + ") s";
        addChecked(ctes, name, Event.INSERT, insert, rows -> new Counts(rows, 0, 0, 0, 0, 0, 0));
    }

    /**
     * The CTEs run one after another, and the server decides as it writes each row whether triggers will fire. So the
     * role that a bulk check sets around this CTE skips the triggers of no other.
     */
    private void addChecked(List<Cte> ctes, TableName table, Event event, String sql, LongFunction<Counts> counts) {
        BulkKeyCheck check = bulkChecks.stream()
                .filter(each -> each.table().equals(table) && each.event() == event)
                .findFirst()
                .orElse(null);
        if (check == null) {
            add(ctes, table, sql + " RETURNING 1", counts, event == Event.DELETE);
            return;
        }
        addUncounted(ctes, table, SET_REPLICATION_ROLE.formatted("replica"));
        String written = add(ctes, table, sql + " RETURNING " + check.columns(), counts, event == Event.DELETE);
        addUncounted(ctes, table, SET_REPLICATION_ROLE.formatted("origin"));
        addUncounted(ctes, table, "INSERT INTO " + check.writtenRows() + " TABLE " + written + " RETURNING 1");
    }

    /** Updates the rows that exist and differ. Returns a query for the upserts that the table lacks. */
    private static String addUpdate(StagingTable stage, List<Column> written, List<Cte> ctes) {
        List<Column> settable = written.stream()
                .filter(column -> !"ALWAYS".equals(column.identity())
                        && !(stage.key().contains(column.name()) && column.hasCanonicalText()))
                .toList();
        if (stage.key().isEmpty() || settable.isEmpty()) {
            return notIn(stage.table(), stage.upserts(), stage);
        }
        String aboveHighestKey = addHighestKey(stage, ctes);
        String mayExist = aboveHighestKey == null
                ? stage.upserts()
                : "(SELECT * FROM " + stage.upserts() + " WHERE (" + aboveHighestKey + ") IS NOT TRUE)";
        String updated = add(ctes, stage.name(), update(stage, settable, mayExist), ApplyStatements::asUpdated, true);
        // Most upserts are updates, and need not be looked for in the table a second time.
        String notFound = notIn(stage.table(), "(" + notIn(updated, mayExist, stage) + " OFFSET 0)", stage);
        if (aboveHighestKey == null) {
            return notFound;
        }
        // If all that may exist were updated, the server skips both anti-joins.
        return """
                %s AND (SELECT count(*) FROM %s) < (SELECT count(*) FROM %s s)
                UNION ALL SELECT * FROM %s WHERE %s""".formatted(notFound, updated, mayExist, stage.upserts(), aboveHighestKey);
    }

    /**
     * New rows mostly have higher ids than all that the table has, and those need no lookup. Returns the condition for
     * that, or null unless the table's own unique key is the one that is matched, begins with an integer, and has a B-tree.
     */
    private static @Nullable String addHighestKey(StagingTable stage, List<Cte> ctes) {
        Column first = stage.destination().keyColumns().get(0);
        boolean gist = stage.target().constraints().stream()
                .anyMatch(each -> each.columns().equals(stage.key()) && each.withoutOverlaps());
        if (!first.type().holds(Kind.INTEGER)
                || !stage.key().equals(stage.target().key())
                || gist) {
            return null;
        }
        String max = "SELECT max(" + Sql.quote(first.name()) + ") FROM " + stage.table();
        return Sql.quote(first.name()) + " > (TABLE " + addUncounted(ctes, stage.name(), max) + ")";
    }

    /** Returns the keys of the rows that it changed. A key of a type that is not known may have equality and no order. */
    private static String update(StagingTable stage, List<Column> settable, String upserts) {
        return """
                UPDATE %s t SET (%s) = ROW(%s) FROM (SELECT * FROM %s s%s) s
                WHERE %s%s AND (%s%s) RETURNING %s""".formatted(
                        stage.table(),
                        list("", settable),
                        list("s.", settable),
                        upserts,
                        hasKeyOfUnknownType(stage) ? "" : " ORDER BY " + Sql.quote(stage.key()),
                        stage.sameKey("s", "t"),
                        stage.reinserts() ? " AND NOT s." + StagingTable.REINSERT : "",
                        differs(settable),
                        orOutdated(stage.target()),
                        list("t.", stage.destination().keyColumns()));
    }

    /** A query for those of the upserts whose keys are not among these rows. */
    private static String notIn(String rows, String upserts, StagingTable stage) {
        return "SELECT * FROM %s s WHERE NOT EXISTS (SELECT FROM %s t WHERE %s)"
                .formatted(upserts, rows, stage.sameKey("s", "t"));
    }

    private static boolean hasKeyOfUnknownType(StagingTable stage) {
        return stage.destination().keyColumns().stream()
                .anyMatch(column -> column.type().kind() == Kind.OTHER);
    }

    /**
     * The condition that {@code t} and {@code s} differ in these columns. {@code *<>} compares the stored bytes, so it
     * needs no equality operator, and distinguishes 1.5 from 1.50. But it copies both rows, so cheap tests come first.
     */
    private static String differs(List<Column> columns) {
        String cheapTests = columns.stream()
                .filter(column -> CHEAP_TO_COMPARE.stream().anyMatch(column.type()::holds))
                .map(column -> "t.%1$s <> s.%1$s OR ".formatted(Sql.quote(column.name())))
                .collect(joining());
        return cheapTests + "ROW(%s)::record *<> ROW(%s)::record".formatted(list("t.", columns), list("s.", columns));
    }

    /** When a function changes, a source row can differ only in a column that it generates. An update computes that anew. */
    private static String orOutdated(Table target) {
        return target.columns().stream()
                .filter(column ->
                        column.generated() != null && column.generated().contains("."))
                .map(column -> " OR ROW(t.%s)::record *<> (SELECT ROW(CAST(%s AS %s))::record FROM (SELECT t.*) stored)"
                        .formatted(
                                Sql.quote(column.name()),
                                column.generated(),
                                column.type().sql()))
                .collect(joining());
    }

    private static String add(
            List<Cte> ctes, TableName table, String sql, LongFunction<Counts> counts, boolean updatesOrDeletes) {
        String name = "part" + ctes.size();
        ctes.add(new Cte(table, name, sql, counts, updatesOrDeletes));
        return name;
    }

    private static String addUncounted(List<Cte> ctes, TableName table, String sql) {
        return add(ctes, table, sql, rows -> Counts.NONE, false);
    }

    private static Counts asUpdated(long rows) {
        return new Counts(0, rows, 0, 0, 0, 0, 0);
    }

    private static String insert(StagingTable stage, List<Column> columns) {
        return "INSERT INTO " + Sql.quote(stage.name()) + (columns.isEmpty() ? "" : " (" + list("", columns) + ")")
                + " OVERRIDING SYSTEM VALUE SELECT ";
    }

    private static String list(String alias, List<Column> columns) {
        return Sql.join(columns, column -> alias + Sql.quote(column.name()));
    }

    /**
     * The tables that were vacuumed or analyzed while they, or one of their partitions, were empty. The planner would scan
     * such a one for each upsert, which takes quadratic time if it grows meanwhile.
     */
    private Set<TableName> plannedAsEmpty() {
        List<TableName> names =
                tables.withUpserts().stream().map(StagingTable::name).toList();
        String query =
                "SELECT oid FROM pg_class WHERE relkind = 'r' AND relpages = 0 AND reltuples = 0 AND oid = ANY (%s)"
                        .formatted(Relations.oids(tables.withPartitions(names)));
        return Set.copyOf(tables.sql().list(query, row -> tables.rootOf(row.getLong(1))));
    }

    /** How many rows of each table this transaction has updated or deleted so far, cascades included. */
    private Map<TableName, Long> updatedOrDeleted(Set<TableName> names) {
        if (names.isEmpty()) {
            return Map.of();
        }
        String query =
                "SELECT oid, pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid) FROM unnest("
                        + Relations.oids(tables.withPartitions(names)) + ") oid";
        Map<TableName, Long> rows = new HashMap<>();
        tables.sql().forEach(query, row -> rows.merge(tables.rootOf(row.getLong(1)), row.getLong(2), Long::sum));
        return rows;
    }
}
