package dev.recordferry.database.postgres;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.Sql;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Listing;
import dev.recordferry.model.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The tables and partitions of a database, and how they hang together. */
final class Relations {
    /**
     * A table or a partition.
     *
     * @param kind {@code r} for one that holds rows, {@code p} for one that is partitioned, {@code f} for a foreign partition
     * @param pages how many blocks it was last seen to have
     */
    record Relation(long oid, TableName name, char kind, boolean partition, List<Long> parents, long pages, long rows) {
        /** How a statement names its own rows and those of its partitions, but not those of its heirs. */
        String own() {
            return (kind == 'p' ? "" : "ONLY ") + Sql.quote(name);
        }
    }

    private final Map<Long, Relation> byOid = new HashMap<>();
    private final Map<TableName, Relation> byName = new TreeMap<>();
    private final Map<Long, List<Relation>> children = new HashMap<>();

    private Relations(List<Relation> all) {
        all.forEach(relation -> {
            byOid.put(relation.oid(), relation);
            byName.put(relation.name(), relation);
        });
        byName.values().stream()
                .filter(Relation::partition)
                .forEach(relation -> children.computeIfAbsent(relation.parents().get(0), parent -> new ArrayList<>())
                        .add(relation));
    }

    /** Leaves out what belongs to the system or to an extension. */
    static Relations read(Sql sql) {
        return new Relations(sql.list(
                """
                SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispartition,
                       ARRAY(SELECT inhparent::int8 FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid ORDER BY inhseqno),
                       greatest(c.relpages, 0), greatest(c.reltuples, 0)::int8
                FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE (c.relkind IN ('r', 'p') OR c.relkind = 'f' AND c.relispartition)
                  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
                  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend
                                  WHERE classid = 'pg_catalog.pg_class'::regclass AND objid = c.oid AND deptype = 'e')""",
                row -> new Relation(
                        row.getLong(1),
                        new TableName(row.getString(2), row.getString(3)),
                        row.getString(4).charAt(0),
                        row.getBoolean(5),
                        List.of((Long[]) row.getArray(6).getArray()),
                        row.getLong(7),
                        row.getLong(8))));
    }

    /** An array of these relations' oids, as SQL. */
    static String oids(Collection<Relation> relations) {
        return relations.stream()
                .map(relation -> Long.toString(relation.oid()))
                .collect(joining(",", "'{", "}'::oid[]"));
    }

    static List<String> texts(ResultSet row, int column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }

    /** Those that are no partitions, by name. */
    List<Relation> tables() {
        return byName.values().stream()
                .filter(relation -> !relation.partition())
                .toList();
    }

    List<Listing> listings() {
        Map<TableName, List<TableName>> parents = tables().stream().collect(toMap(Relation::name, this::parentNames));
        return tables().stream()
                .map(table -> new Listing(
                        table.name(),
                        Catalog.ancestors(table.name(), parents),
                        partitions(table).stream().map(Relation::name).toList()))
                .toList();
    }

    Optional<Relation> find(TableName name) {
        return Optional.ofNullable(byName.get(name));
    }

    Optional<Relation> find(long oid) {
        return Optional.ofNullable(byOid.get(oid));
    }

    Relation get(TableName name) {
        return find(name)
                .orElseThrow(() -> new FerryException(
                        "The table " + name + " was dropped or renamed meanwhile. Run the command again."));
    }

    List<TableName> parentNames(Relation relation) {
        return relation.parents().stream()
                .flatMap(oid -> find(oid).stream())
                .map(Relation::name)
                .toList();
    }

    /** The table that a partition is part of; a table itself. */
    Relation root(Relation relation) {
        return relation.partition()
                ? find(relation.parents().get(0)).map(this::root).orElse(relation)
                : relation;
    }

    /** All partitions below it, parents first. */
    List<Relation> partitions(Relation table) {
        return children.getOrDefault(table.oid(), List.of()).stream()
                .flatMap(child -> withPartitions(List.of(child)).stream())
                .toList();
    }

    List<Relation> withPartitions(Collection<Relation> tables) {
        return tables.stream()
                .flatMap(table -> Stream.concat(Stream.of(table), partitions(table).stream()))
                .toList();
    }
}
