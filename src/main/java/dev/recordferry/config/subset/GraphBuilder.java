package dev.recordferry.config.subset;

import static java.util.stream.Collectors.groupingBy;

import dev.recordferry.config.PerTable;
import dev.recordferry.config.SubsetSettings;
import dev.recordferry.config.SubsetSettings.Descent;
import dev.recordferry.config.SubsetSettings.Keyword;
import dev.recordferry.config.SubsetSettings.Rule;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableOutline;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Gives each table its role and each edge its descent. */
final class GraphBuilder {
    private final SubsetSettings settings;
    private final TableLookup lookup;
    private final ExcludedTables excluded;
    private final KeyEdges keys;
    private final Map<TableName, Edge> behindExcluded = new TreeMap<>();
    private final SortedMap<TableName, Role> roles = new TreeMap<>();
    private final Map<TableName, PerTable.Entry<Rule>> roots = new TreeMap<>();
    private final Set<String> notes = new LinkedHashSet<>();

    GraphBuilder(SubsetSettings settings, TableLookup lookup, Function<TableName, Optional<TableOutline>> outlines) {
        this.excluded = new ExcludedTables(settings, lookup, outlines);
        this.keys = new KeyEdges(lookup, outlines);
        this.settings = settings;
        this.lookup = lookup;
    }

    SubsetGraph build() {
        assignWrittenRoles();
        List<Edge> edges = edges();
        // A follow line for a reference that has a mistake would only repeat that mistake.
        lookup.requireNoMistakes();
        FollowRules follow = new FollowRules(settings.follow(), lookup, edges);
        lookup.requireNoMistakes();
        List<Edge> toExcluded = edges.stream()
                .filter(edge -> lookup.exported().table(edge.parent()).isEmpty())
                .toList();
        assignRolesBelowRoots(edges, toExcluded, follow);
        lookup.requireNoMistakes();
        edges.removeAll(toExcluded);
        lookup.exported().tables().forEach(table -> roles.putIfAbsent(table.name(), Role.WHOLE));
        List<Edge> resolved = edges.stream()
                .map(edge -> edge.withDescent(descent(edge, follow)))
                .toList();
        return new SubsetGraph(
                Collections.unmodifiableSortedMap(roles),
                Collections.unmodifiableMap(roots),
                resolved,
                settings.maxRows(),
                Collections.unmodifiableMap(behindExcluded),
                List.copyOf(notes));
    }

    private void assignWrittenRoles() {
        lookup.resolve(settings.rules()).forEach((table, line) -> {
            if (line.value() instanceof Keyword keyword) {
                roles.put(table.name(), keyword == Keyword.ALL ? Role.WHOLE : Role.NEEDED_ONLY);
            } else {
                roles.put(table.name(), Role.ROOT);
                roots.put(table.name(), line);
            }
        });
        settings.rules().entries().stream()
                .filter(line -> !(line.value() instanceof Keyword) && lookup.excluded(line.tables()))
                .forEach(line -> lookup.mistake(line.key() + " names " + line.tables()
                        + ", which is not exported, so the tables below it would be copied whole."
                        + " Take it in includedTypes and excludedTypes, or give another table the subset."));
    }

    private List<Edge> edges() {
        List<Edge> edges = new ArrayList<>();
        lookup.exported().tables().forEach(table -> edges.addAll(keys.of(table)));
        DeclaredEdges declared = new DeclaredEdges(lookup);
        settings.references().forEach((parent, lines) -> edges.addAll(declared.to(parent, lines)));
        return edges;
    }

    /**
     * The tables from which a chain of references leads to a root, or by {@code follow=always} to needed rows. A setting
     * that stops the descent does not break the chain, nor does an exclusion: each asks for fewer rows, and must not make a
     * table travel whole.
     */
    private void assignRolesBelowRoots(List<Edge> edges, List<Edge> toExcluded, FollowRules follow) {
        List<TableName> tops = new ArrayList<>(roots.keySet());
        edges.stream()
                .filter(edge -> follow.descent(edge) == Descent.ALWAYS && roles.get(edge.parent()) == Role.NEEDED_ONLY)
                .forEach(edge -> tops.add(edge.child()));
        if (tops.isEmpty()) {
            return;
        }
        toExcluded.forEach(edge -> excluded.visit(edge.parent()));
        Set<TableName> below = atOrBelow(tops, edges);
        assignBelowRoot(below);
        toExcluded.stream()
                .filter(edge -> below.contains(edge.parent()) && roles.get(edge.child()) == Role.BELOW_ROOT)
                .forEach(edge -> behindExcluded.putIfAbsent(edge.child(), edge));
        excluded.hidden().forEach(hidden -> assumeBelowRoot(hidden, edges));
    }

    /** Hidden keys may lead to a root, and too few rows do less harm than everybody's. */
    private void assumeBelowRoot(TableName hidden, List<Edge> edges) {
        for (TableName table : assignBelowRoot(atOrBelow(List.of(hidden), edges))) {
            notes.add(table + " counts as below a root, since its references lead to " + hidden
                    + ", whose foreign keys the user may not see. Set tables." + table
                    + ".subset to all if it should be copied whole, or else to needed; or grant the user REFERENCES on "
                    + hidden + ".");
        }
    }

    /** Returns the exported ones among these tables that had no role yet. */
    private List<TableName> assignBelowRoot(Set<TableName> tables) {
        List<TableName> open = tables.stream()
                .filter(table -> !roles.containsKey(table)
                        && lookup.exported().table(table).isPresent())
                .sorted()
                .toList();
        open.forEach(table -> roles.put(table, Role.BELOW_ROOT));
        return open;
    }

    private Set<TableName> atOrBelow(List<TableName> tops, List<Edge> edges) {
        Deque<TableName> queue = new ArrayDeque<>(tops);
        Map<TableName, List<Edge>> byParent = edges.stream().collect(groupingBy(Edge::parent));
        Set<TableName> reached = new HashSet<>();
        while (!queue.isEmpty()) {
            TableName table = queue.remove();
            if (reached.add(table)) {
                byParent.getOrDefault(table, List.of()).forEach(edge -> queue.add(edge.child()));
                queue.addAll(excluded.childrenOf(table));
            }
        }
        return reached;
    }

    private Descent descent(Edge edge, FollowRules follow) {
        Descent written = follow.descent(edge);
        Role child = roles.get(edge.child());
        if (child != Role.BELOW_ROOT) {
            follow.lineOf(edge)
                    .filter(line -> written == Descent.ALWAYS && !line.tables().glob())
                    .ifPresent(line -> notes.add(line.key() + " has no effect: "
                            + (child == Role.WHOLE
                                    ? edge.child() + " is copied whole."
                                    : "tables." + edge.child() + ".subset alone decides which rows are chosen.")));
            return Descent.NEVER;
        }
        Role parent = roles.get(edge.parent());
        boolean hasChosenRows = parent == Role.ROOT || parent == Role.BELOW_ROOT;
        return written == Descent.FROM_CHOSEN && !hasChosenRows ? Descent.NEVER : written;
    }
}
