package dev.recordferry.database.postgres.objectddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForcedRowSecurity;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.runtime.Report;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Refreshes materialized views from the target's rows. */
record MaterializedViews(Sql sql, Report report) {
    /**
     * The relations that each reads, also through views, routines, partitions and inheritance. A NULL stands for a
     * routine whose body is a string and that is not IMMUTABLE, which may read any table.
     */
    private static final String READS = """
            WITH RECURSIVE edges (class, object, refclass, ref) AS MATERIALIZED (
              SELECT CASE WHEN r.oid IS NULL THEN classid ELSE 'pg_class'::regclass END, coalesce(ev_class, objid), refclassid, refobjid
                FROM pg_depend LEFT JOIN pg_rewrite r ON (r.tableoid, r.oid) = (classid, objid) AND ev_type = '1'
                WHERE refobjid >= 16384 AND (r.oid IS NOT NULL OR classid IN ('pg_proc'::regclass, 'pg_operator'::regclass))
              UNION SELECT 'pg_class'::regclass, inhparent, 'pg_class'::regclass, inhrelid FROM pg_inherits),
            reads (view, class, object) AS (
              SELECT oid, tableoid, oid FROM pg_class WHERE relkind = 'm'
              UNION SELECT view, refclass, ref FROM reads JOIN edges USING (class, object))
            SELECT DISTINCT vn.nspname, v.relname, n.nspname, c.relname
            FROM reads JOIN pg_class v ON v.oid = view JOIN pg_namespace vn ON vn.oid = v.relnamespace
            LEFT JOIN pg_class c ON c.tableoid = class AND c.oid IN (object, pg_partition_root(object))
            LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.oid IS NOT NULL OR EXISTS (
              SELECT FROM pg_proc p WHERE (p.tableoid, p.oid) = (class, object) AND provolatile <> 'i' AND prosrc <> ''
                AND prolang NOT IN (SELECT oid FROM pg_language WHERE lanname IN ('c', 'internal')))""";

    private static final String CAN_BE_CONCURRENT = """
            SELECT FROM pg_index JOIN pg_class c ON c.oid = indrelid
            WHERE c.oid = ?::regclass AND relispopulated AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL""";

    static boolean isPopulated(Sql sql, ObjectId id) {
        return id.kind().equals(Kinds.MATERIALIZED_VIEW)
                && sql.exists(
                        "SELECT FROM pg_class WHERE oid = to_regclass(?) AND relispopulated", Sql.quote(id.name()));
    }

    /** Refreshes those of the views that have no rows yet, or that read a changed relation. */
    void refresh(Set<TableName> views, Set<TableName> changed) {
        if (views.isEmpty()) {
            return;
        }
        Set<TableName> empty = new HashSet<>(sql.list("""
                SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
                WHERE relkind = 'm' AND NOT relispopulated""", row -> Relations.name(row, 1)));
        if (changed.isEmpty() && Collections.disjoint(empty, views)) {
            return;
        }
        Map<TableName, Set<TableName>> reads = new HashMap<>();
        Set<TableName> mayReadAny = new HashSet<>();
        sql.forEach(READS, row -> {
            TableName view = Relations.name(row, 1);
            if (row.getString(4) == null) {
                mayReadAny.add(view);
            } else {
                reads.computeIfAbsent(view, first -> new HashSet<>()).add(Relations.name(row, 3));
            }
        });
        // A view cannot be refreshed while one that it reads has no rows yet, as after that one was renamed.
        Set<TableName> needed = new HashSet<>(views);
        for (TableName view : views) {
            reads.getOrDefault(view, Set.of()).stream().filter(empty::contains).forEach(needed::add);
        }
        // A view reads itself and all that the views under it read, so it has more relations than any of them.
        List<TableName> ordered = reads.keySet().stream()
                .filter(needed::contains)
                .sorted(Comparator.comparing((TableName view) -> mayReadAny.contains(view))
                        .thenComparing(
                                view -> reads.getOrDefault(view, Set.of()).size())
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
        List<TableName> forced = ForcedRowSecurity.tables(sql);
        Set<TableName> outdated = new HashSet<>(changed);
        for (TableName view : ordered) {
            Set<TableName> relations = reads.getOrDefault(view, Set.of());
            boolean any = mayReadAny.contains(view);
            if (empty.contains(view)
                    || (any && !outdated.isEmpty())
                    || relations.stream().anyMatch(outdated::contains)) {
                List<TableName> hidden = forced.stream()
                        .filter(table -> any || relations.contains(table))
                        .toList();
                ForcedRowSecurity.runWithout(sql, hidden, () -> refresh(view));
                outdated.add(view);
            }
        }
    }

    /** One that fails is emptied: its old rows would be wrong, and might show what a new mask hides. */
    private void refresh(TableName view) {
        Sql onView = sql.about("the materialized view " + view);
        String name = Sql.quote(view);
        // CONCURRENTLY also fails where a column's type has no equality.
        if (onView.exists(CAN_BE_CONCURRENT, name)
                && onView.tryStatement("REFRESH MATERIALIZED VIEW CONCURRENTLY " + name)
                        .isEmpty()) {
            report.detail("Refreshed the materialized view " + view + " concurrently.");
            return;
        }
        Optional<Sql.Failed> failed = onView.tryStatement("REFRESH MATERIALIZED VIEW " + name);
        if (failed.isEmpty()) {
            report.detail("Refreshed the materialized view " + view + ".");
            return;
        }
        onView.run("REFRESH MATERIALIZED VIEW " + name + " WITH NO DATA");
        report.line("Could not refresh the materialized view " + view + " from the imported rows: "
                + Connections.serverMessage(failed.get().reason()) + ". It cannot be read until a refresh succeeds,"
                + " which the next import tries again. If a mask causes this, choose a rule whose values suit the view,"
                + " or add the view to the exporter's excludedObjects.");
    }
}
