package dev.recordferry.database.mysql.history;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.mysql.catalog.ForeignKey;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** The ways in which foreign keys change a table's rows, which InnoDB does without firing its triggers. */
final class HistoryCascades {
    /** Each way costs a trigger, and their number can double with every level of parents. */
    private static final int MOST_WAYS = 40;

    /** Foreign keys from the table up to the one whose row is deleted. */
    record Way(List<ForeignKey> links) {
        ForeignKey first() {
            return links.get(0);
        }

        TableName origin() {
            return links.get(links.size() - 1).parent();
        }

        /** The condition, in a trigger of the origin, that the row {@code t0} is reached. */
        String reaches() {
            return reaches(0);
        }

        private String reaches(int level) {
            ForeignKey link = links.get(level);
            String own = "(" + columns("t" + level, link.columns()) + ")";
            if (level == links.size() - 1) {
                return own + " = (" + columns("OLD", link.referenced()) + ")";
            }
            String above = "t" + (level + 1);
            return "%s IN (SELECT %s FROM %s %s WHERE %s)"
                    .formatted(
                            own,
                            columns(above, link.referenced()),
                            HistoryValues.name(link.parent().name()),
                            above,
                            reaches(level + 1));
        }

        private static String columns(String alias, List<String> names) {
            return names.stream()
                    .map(name -> alias + "." + HistoryValues.name(name))
                    .collect(joining(", "));
        }
    }

    final List<Way> deletes = new ArrayList<>();
    final List<Way> updates = new ArrayList<>();

    /** Sentences about the ways that no trigger can follow. */
    final Set<String> blind = new TreeSet<>();

    private final Function<TableName, List<ForeignKey>> links;

    /** @param links gives a table's foreign keys */
    HistoryCascades(TableName table, Function<TableName, List<ForeignKey>> links) {
        this.links = links;
        climb(table, List.of());
        for (ForeignKey link : links.apply(table)) {
            if (link.onUpdate() == ForeignKey.Rule.RESTRICT) {
                continue;
            }
            if (!link.parent().schema().isEmpty() || link.parent().equals(table)) {
                miss(link, "ON UPDATE");
                continue;
            }
            updates.add(new Way(List.of(link)));
            links.apply(link.parent()).stream()
                    .filter(above -> changesColumns(above) && !Collections.disjoint(above.columns(), link.referenced()))
                    .forEach(above ->
                            miss(above, above.onUpdate() == ForeignKey.Rule.RESTRICT ? "ON DELETE" : "ON UPDATE"));
        }
    }

    static boolean changesColumns(ForeignKey link) {
        return link.onUpdate() != ForeignKey.Rule.RESTRICT || link.onDelete() == ForeignKey.Rule.SET_NULL;
    }

    private void climb(TableName table, List<ForeignKey> below) {
        for (ForeignKey link : links.apply(table)) {
            if (link.onDelete() == ForeignKey.Rule.RESTRICT
                    || (!below.isEmpty() && link.onDelete() != ForeignKey.Rule.CASCADE)) {
                continue;
            }
            List<ForeignKey> way =
                    Stream.concat(below.stream(), Stream.of(link)).toList();
            if (!link.parent().schema().isEmpty()
                    || deletes.size() == MOST_WAYS
                    || way.stream().anyMatch(step -> step.child().equals(link.parent()))) {
                miss(link, "ON DELETE");
            } else {
                deletes.add(new Way(way));
                climb(link.parent(), way);
            }
        }
    }

    private void miss(ForeignKey link, String event) {
        blind.add("What the " + event + " cascade of " + link.child() + " (" + String.join(", ", link.columns())
                + ") from "
                + link.parent() + " does to its rows fires no trigger, and cannot be recorded."
                + " Make that foreign key RESTRICT, and change the rows by statements.");
    }
}
