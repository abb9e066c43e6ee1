package dev.recordferry.database.mysql.log;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.mysql.catalog.ForeignKey;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The foreign keys through which a change to one table can change a followed one. The binlog has no event for such a
 * change, only for the one that set it off.
 */
final class UnloggedCascades {
    /** One foreign key with a rule that writes to its child. */
    record Rule(TableName child, List<String> referenced, boolean onDelete, boolean onUpdate) {}

    private final Map<TableName, Table> tables = new HashMap<>();
    private final Map<TableName, List<Rule>> byParent = new HashMap<>();
    private final Set<TableName> blind = new HashSet<>();

    /** @param lookUp gives the definition of a parent, if the user may see it */
    UnloggedCascades(Collection<Table> followed, Function<TableName, Optional<Table>> lookUp) {
        followed.forEach(table -> tables.put(table.name(), table));
        Set<TableName> seen = new HashSet<>(tables.keySet());
        List<TableName> hidden = new ArrayList<>();
        Deque<Table> waiting = new ArrayDeque<>(followed);
        while (!waiting.isEmpty()) {
            Table child = waiting.remove();
            for (Constraint key : child.foreignKeys()) {
                TableName parent = requireNonNull(key.references());
                Rule rule =
                        new Rule(child.name(), key.referencedColumns(), writes(key, "DELETE"), writes(key, "UPDATE"));
                if (!rule.onDelete() && !rule.onUpdate()) {
                    continue;
                }
                byParent.computeIfAbsent(parent, name -> new ArrayList<>()).add(rule);
                if (seen.add(parent)) {
                    lookUp.apply(parent)
                            .ifPresentOrElse(
                                    found -> {
                                        tables.put(parent, found);
                                        waiting.add(found);
                                    },
                                    () -> hidden.add(parent));
                }
            }
        }
        hidden.forEach(parent -> blind.addAll(andBelow(parent)));
    }

    /** The followed tables, and those whose changes can reach them. */
    Collection<Table> tables() {
        return tables.values();
    }

    List<Rule> from(TableName parent) {
        return byParent.getOrDefault(parent, List.of());
    }

    /** Whether a table that is out of sight can change this one. */
    boolean blind(TableName table) {
        return blind.contains(table);
    }

    /** A table, and all that a change to it could reach. */
    Set<TableName> andBelow(TableName table) {
        Set<TableName> reached = new HashSet<>(Set.of(table));
        Deque<TableName> waiting = new ArrayDeque<>(reached);
        while (!waiting.isEmpty()) {
            from(waiting.remove()).stream()
                    .map(Rule::child)
                    .filter(reached::add)
                    .forEach(waiting::add);
        }
        return reached;
    }

    private static boolean writes(Constraint key, String event) {
        return ForeignKey.Rule.of(key, event) != ForeignKey.Rule.RESTRICT;
    }
}
