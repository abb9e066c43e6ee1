package dev.recordferry.database.postgres.catalog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.catalog.TableOutline;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The tables and partitions of a database, and their inheritance. */
public final class Relations {
    /**
     * Where a relation's rows are stored. Only a heap can be read by page ranges, and only its changes appear in the
     * WAL under its name.
     */
    public enum Storage {
        HEAP,
        /** A TimescaleDB hypertable. Its chunks inherit from it, and a compressed one reads as empty by itself. */
        CHUNKS,
        /** On a foreign server, in Citus's shards, or with another table access method. */
        OTHER
    }

    /**
     * A table or a partition.
     *
     * @param kind {@code r} for one that holds rows, {@code p} for one that is partitioned, {@code f} for a foreign partition
     * @param pages how many blocks it was last seen to have
     */
    public record Relation(
            long oid,
            TableName name,
            char kind,
            Storage storage,
            boolean partition,
            List<Long> parents,
            long pages,
            long rows) {
        /** A FROM item for its own rows and those of its partitions, but not those of tables that inherit from it. */
        public String ownRows() {
            return (kind == 'p' || storage == Storage.CHUNKS ? "" : "ONLY ") + Sql.quote(name);
        }
    }

    private final Map<Long, Relation> byOid = new HashMap<>();
    private final Map<TableName, Relation> byName = new TreeMap<>();
    private final Map<Long, Map<TableName, Relation>> children = new HashMap<>();

    private final Set<Long> unreadable = new HashSet<>();

    private Relations() {}

    /** Leaves out what belongs to the system or to an extension, and the chunks of hypertables. */
    public static Relations read(Sql sql) {
        List<String> catalogs = sql.texts("""
                SELECT relname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
                WHERE (nspname, relname) IN (('_timescaledb_catalog', 'hypertable'), ('pg_catalog', 'pg_dist_partition'))""");
        String none = "SELECT 0::oid WHERE false";
        String hypertables = catalogs.contains("hypertable") ? """
                SELECT c.oid FROM _timescaledb_catalog.hypertable h JOIN pg_catalog.pg_namespace n ON n.nspname = h.schema_name
                JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = h.table_name""" : none;
        String distributed = catalogs.contains("pg_dist_partition")
                ? "SELECT logicalrelid::oid FROM pg_catalog.pg_dist_partition"
                : none;
        String query = """
                WITH hypertables (oid) AS (%s), distributed (oid) AS (%s)
                SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispartition,
                       ARRAY(SELECT inhparent::int8 FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid ORDER BY inhseqno),
                       CASE storage WHEN 'HEAP' THEN greatest(c.relpages, 0) ELSE 0 END, greatest(c.reltuples, 0)::int8, storage,
                       pg_catalog.has_schema_privilege(n.oid, 'USAGE') AND pg_catalog.has_table_privilege(c.oid, 'SELECT')
                         AND NOT pg_catalog.row_security_active(c.oid)
                FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                LEFT JOIN pg_catalog.pg_am am ON am.oid = c.relam, LATERAL (SELECT CASE
                  WHEN c.oid IN (TABLE hypertables) THEN 'CHUNKS'
                  WHEN c.oid IN (TABLE distributed) OR c.relkind = 'f' OR c.relkind = 'r' AND am.amname <> 'heap' THEN 'OTHER'
                  ELSE 'HEAP' END) s (storage)
                WHERE (c.relkind IN ('r', 'p') OR c.relkind = 'f' AND c.relispartition)
                  AND n.nspname !~ '^(pg|_timescaledb)_' AND n.nspname <> 'information_schema'
                  AND c.oid NOT IN (SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent IN (TABLE hypertables))
                  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend
                                  WHERE classid = 'pg_catalog.pg_class'::regclass AND objid = c.oid AND deptype = 'e')""".formatted(hypertables, distributed);
        Relations relations = new Relations();
        sql.forEach(query, relations::add);
        return relations;
    }

    private void add(ResultSet row) throws SQLException {
        Relation relation = new Relation(
                row.getLong(1),
                name(row, 2),
                row.getString(4).charAt(0),
                Storage.valueOf(row.getString(9)),
                row.getBoolean(5),
                List.of((Long[]) row.getArray(6).getArray()),
                row.getLong(7),
                row.getLong(8));
        if (!row.getBoolean(10)) {
            unreadable.add(relation.oid());
        }
        byOid.put(relation.oid(), relation);
        byName.put(relation.name(), relation);
        if (relation.partition()) {
            children.computeIfAbsent(relation.parents().get(0), parent -> new TreeMap<>())
                    .put(relation.name(), relation);
        }
    }

    /** An array of these relations' oids, as SQL. */
    public static String oids(Collection<Relation> relations) {
        return relations.stream()
                .map(relation -> Long.toString(relation.oid()))
                .collect(joining(",", "'{", "}'::oid[]"));
    }

    /** As {@link Relation#ownRows}, for a table whose definition is at hand. */
    public static String ownRows(Table table) {
        return (table.partitionBy() == null ? "ONLY " : "") + Sql.quote(table.name());
    }

    /** From a column with the schema and the next with the name. */
    public static TableName name(ResultSet row, int column) throws SQLException {
        return new TableName(row.getString(column), row.getString(column + 1));
    }

    public static List<String> texts(ResultSet row, int column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }

    /** The relations that are not partitions, sorted by name. */
    public List<Relation> tables() {
        return byName.values().stream().filter(each -> !each.partition()).toList();
    }

    public List<TableListing> listings() {
        Map<TableName, List<TableName>> parents = tables().stream().collect(toMap(Relation::name, this::parentNames));
        return tables().stream()
                .map(table -> new TableListing(
                        table.name(),
                        Catalog.ancestors(table.name(), parents),
                        partitions(table).stream().map(Relation::name).toList(),
                        !unreadable.contains(table.oid())))
                .toList();
    }

    /** Needs no privilege on the table or its schema. An extension's table has an empty outline. */
    public TableOutline outline(Sql sql, TableName table) {
        String oids = oids(withPartitions(find(table).stream().toList()));
        List<String> columns = sql.texts("""
                SELECT DISTINCT attname FROM pg_catalog.pg_attribute
                WHERE attrelid = ANY (%s) AND attnum > 0 AND NOT attisdropped""".formatted(oids));
        String query = """
                SELECT conname, %s, pg_get_constraintdef(c.oid), nspname, relname, %s
                FROM pg_catalog.pg_constraint c
                JOIN pg_catalog.pg_class p ON p.oid = confrelid JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
                WHERE conrelid = ANY (%s) AND contype = 'f' ORDER BY confrelid, conname""".formatted(
                TableCatalog.columnNames("conrelid", "conkey"), TableCatalog.columnNames("confrelid", "confkey"), oids);
        List<Constraint> keys = sql.list(
                query,
                row -> new Constraint(
                        row.getString(1),
                        Constraint.Kind.FOREIGN_KEY,
                        texts(row, 2),
                        true,
                        row.getString(3),
                        name(row, 4),
                        texts(row, 6)));
        List<TableName> parents = keys.stream()
                .flatMap(key -> Optional.ofNullable(key.references()).flatMap(this::find).stream())
                .map(Relation::name)
                .distinct()
                .toList();
        return new TableOutline(columns, parents, keys);
    }

    public Optional<Relation> find(TableName name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Optional<Relation> find(long oid) {
        return Optional.ofNullable(byOid.get(oid));
    }

    public Relation get(TableName name) {
        return find(name)
                .orElseThrow(() -> new FerryException(
                        "The table " + name + " was dropped or renamed meanwhile", "Run the command again."));
    }

    public List<Relation> named(Collection<TableName> names) {
        return names.stream().map(this::get).toList();
    }

    public List<Relation> of(Collection<Table> tables) {
        return tables.stream().map(table -> get(table.name())).toList();
    }

    List<TableName> parentNames(Relation relation) {
        return relation.parents().stream()
                .flatMap(oid -> find(oid).stream())
                .map(Relation::name)
                .toList();
    }

    /** The table that a partition belongs to, or the table itself. */
    public Relation root(Relation relation) {
        return relation.partition()
                ? find(relation.parents().get(0)).map(this::root).orElse(relation)
                : relation;
    }

    /** Whether it and all its partitions are heaps. */
    public boolean isOrdinary(Relation table) {
        return withPartitions(List.of(table)).stream().allMatch(part -> part.storage() == Storage.HEAP);
    }

    /** All partitions below it, parents first. */
    List<Relation> partitions(Relation table) {
        return children.getOrDefault(table.oid(), Map.of()).values().stream()
                .flatMap(child -> withPartitions(List.of(child)).stream())
                .toList();
    }

    public List<Relation> withPartitions(Collection<Relation> tables) {
        return tables.stream()
                .flatMap(table -> Stream.concat(Stream.of(table), partitions(table).stream()))
                .toList();
    }
}
