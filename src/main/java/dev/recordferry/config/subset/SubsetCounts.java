package dev.recordferry.config.subset;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How many rows of each subsetted table travel, and what brought them.
 *
 * @param tables without those that travel whole
 */
public record SubsetCounts(Map<TableName, TableCount> tables) {
    public static final SubsetCounts NONE = new SubsetCounts(Map.of());

    /**
     * The rows of one table.
     *
     * @param rows those that travel
     * @param brought each row counts once, for the key that reached it first; a root's own choice counts for none
     */
    public record TableCount(long rows, List<Brought> brought) {
        public Optional<Brought> largest() {
            return brought.stream().filter(one -> one.rows() > 0).max(Comparator.comparingLong(Brought::rows));
        }

        /** The rows that a root's own condition or percentage chose. */
        public long own() {
            return rows - brought.stream().mapToLong(Brought::rows).sum();
        }
    }

    /** The rows that one key brought: needed rows of its parent, or else chosen rows of its child. */
    public record Brought(Edge edge, boolean needed, long rows) {
        public TableName table() {
            return needed ? edge.parent() : edge.child();
        }
    }

    public long rows() {
        return tables.values().stream().mapToLong(TableCount::rows).sum();
    }

    /** Throws if there are more rows than {@code subsetMaxRows}. The counts may be those of an unfinished subset. */
    public void requireWithinLimit(SubsetGraph graph) {
        if (rows() <= graph.maxRows()) {
            return;
        }
        String what = "The subset has more than the " + Wording.count(graph.maxRows(), "row")
                + " that subsetMaxRows allows, so nothing is exported. ";
        Map.Entry<TableName, TableCount> root = tables.entrySet().stream()
                .max(Comparator.comparingLong(table -> table.getValue().own()))
                .orElseThrow();
        long own = root.getValue().own();
        Brought most = tables.values().stream()
                .flatMap(table -> table.largest().stream())
                .max(Comparator.comparingLong(Brought::rows))
                .filter(largest -> largest.rows() >= own)
                .orElseThrow(() -> new FerryException(
                        what + "tables." + root.getKey() + ".subset itself chose " + Wording.count(own, "row"),
                        "Narrow it, or raise the limit."));
        throw new FerryException(
                what + "The key " + most.edge() + " brought the most: " + Wording.count(most.rows(), "row") + " of "
                        + most.table(),
                remedy(most, graph) + ", or raise the limit.");
    }

    private static String remedy(Brought most, SubsetGraph graph) {
        Edge edge = most.edge();
        String child = "tables." + edge.child();
        if (!most.needed()) {
            String column = edge.columns().get(edge.columns().size() - 1);
            return "Choose fewer rows, stop there with " + child + ".follow." + column + "=never";
        }
        return graph.subsetted(edge.child())
                ? "Choose fewer rows of " + edge.child()
                : edge.child() + " is copied whole. Set " + child + ".subset=needed";
    }
}
