package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.groupingBy;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKey;
import dev.recordferry.database.postgres.catalog.KeyMatch;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The target's tables, its enforced foreign keys, and what is staged for them. */
final class TargetTables {
    private final Relations relations;
    private final List<ForeignKey> keys;
    private final Map<TableName, StagingTable> stages;

    TargetTables(Sql sql, Map<TableName, StagingTable> stages) {
        this.relations = Relations.read(sql);
        this.keys = ForeignKey.all(sql, relations).stream()
                .filter(ForeignKey::enforced)
                .toList();
        this.stages = stages;
    }

    Relations relations() {
        return relations;
    }

    List<ForeignKey> keys() {
        return keys;
    }

    List<ForeignKey> keysTo(TableName parent) {
        return keys.stream().filter(key -> key.parent().equals(parent)).toList();
    }

    Optional<StagingTable> stage(TableName table) {
        return Optional.ofNullable(stages.get(table));
    }

    Collection<StagingTable> stages() {
        return stages.values();
    }

    /** Those with rows to insert or update. */
    List<StagingTable> upserting() {
        return stages.values().stream().filter(StagingTable::hasUpserts).toList();
    }

    /** These tables, and those that their rows' foreign keys lead to by way of the given kind of key. */
    Set<TableName> below(Collection<TableName> tables, Predicate<ForeignKey> followed) {
        Set<TableName> reached = new TreeSet<>(tables);
        int known = 0;
        while (known < reached.size()) {
            known = reached.size();
            keys.stream()
                    .filter(key -> followed.test(key) && reached.contains(key.parent()))
                    .forEach(key -> reached.add(key.child()));
        }
        return reached;
    }

    /** Parts these tables so that no chain of foreign keys leads from one part to another. */
    Collection<List<TableName>> unconnected(Collection<TableName> tables) {
        Map<TableName, TableName> leaders = new HashMap<>();
        for (ForeignKey key : keys) {
            TableName child = leader(key.child(), leaders);
            TableName parent = leader(key.parent(), leaders);
            if (!child.equals(parent)) {
                leaders.put(child, parent);
            }
        }
        return tables.stream()
                .collect(groupingBy(table -> leader(table, leaders), TreeMap::new, Collectors.toList()))
                .values();
    }

    private static TableName leader(TableName table, Map<TableName, TableName> leaders) {
        TableName leader = table;
        while (leaders.containsKey(leader)) {
            leader = leaders.get(leader);
        }
        return leader;
    }

    /** The condition that no row of a parent table will have these values, once all is applied. */
    String lacksParent(String childRow, KeyMatch match, TableName parent, String parentRows) {
        return lacksParent(childRow, match, parent, parentRows, "true");
    }

    /** @param stays a further condition for a present parent row {@code p} to count */
    String lacksParent(String childRow, KeyMatch match, TableName parent, String parentRows, String stays) {
        Optional<StagingTable> stage = stage(parent);
        List<String> parents = new ArrayList<>();
        parents.add(parentRows + " p WHERE " + stays
                + stage.map(staged -> " AND " + staged.untouched("p")).orElse(""));
        stage.filter(StagingTable::hasUpserts).ifPresent(staged -> parents.add(staged.future() + " p WHERE true"));
        return match.lacksParent(childRow, parents);
    }

    String lacksParent(String childRow, ForeignKey key) {
        return lacksParent(childRow, key.match(), key.parent(), key.to().own());
    }
}
