package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKey;
import dev.recordferry.model.TableName;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Works out which rows would go with a run: those that it deletes, those that cascades then take, and the target's own
 * that stand in its way and that {@code onConflict=sourceWins} removes.
 */
final class CascadedDeletes {
    private static final String TABLE = "pg_temp.recordferry_going";

    private final Sql sql;
    private final TargetTables graph;
    private final Set<TableName> displacedFrom = new TreeSet<>();
    private final Set<TableName> losing = new HashSet<>();
    private boolean made;

    CascadedDeletes(Sql sql, TargetTables graph) {
        this.sql = sql;
        this.graph = graph;
    }

    /** The condition that the target's row of this alias goes, for whatever reason. */
    static String going(String row) {
        return "EXISTS (SELECT FROM " + TABLE + " g WHERE g.relation = " + row + ".tableoid AND g.place = " + row
                + ".ctid)";
    }

    /** The condition that it goes because it blocks the run. */
    static String displaced(String row) {
        return "EXISTS (SELECT FROM " + TABLE + " g WHERE g.displaced AND g.relation = " + row
                + ".tableoid AND g.place = " + row + ".ctid)";
    }

    Set<TableName> displacedFrom() {
        return displacedFrom;
    }

    boolean found() {
        return made;
    }

    /** Whether some row of this table goes. */
    boolean loses(TableName table) {
        return losing.contains(table);
    }

    /** With the rows that block the run. */
    void find() {
        begin();
        for (UniqueIndex index : UniqueIndex.all(sql, graph)) {
            StagingTable stage = index.stage();
            add(
                    stage.name(),
                    true,
                    "SELECT DISTINCT t.tableoid, t.ctid" + index.contests() + " AND " + stage.untouched("t")
                            + " AND NOT " + stage.kept("t") + " AND NOT " + going("t"));
        }
        spread(true);
    }

    /** Without them, unless they were found already. */
    void findCascades() {
        if (!made) {
            begin();
            spread(false);
        }
    }

    void drop() {
        if (made) {
            sql.run("DROP TABLE " + TABLE);
        }
    }

    /** FROM and WHERE clauses for the child rows {@code c} that stay as they are, while the value that they refer to in {@code p} goes. */
    String abandoned(ForeignKey key, boolean byUpdate) {
        Optional<StagingTable> parents = graph.stage(key.parent());
        String goes = byUpdate ? parents.orElseThrow().upserted("p") : going("p");
        String heir = key.temporal()
                ? " AND "
                        + graph.lacksParent(
                                "c", key.match(), key.parent(), key.to().own(), "NOT " + going("p"))
                : parents.filter(StagingTable::hasUpserts)
                        .map(stage -> " AND NOT EXISTS (SELECT FROM " + stage.future() + " f WHERE "
                                + key.joins("c", "f") + ")")
                        .orElse("");
        String stays = graph.stage(key.child())
                .filter(stage -> stage.imported().containsAll(key.columns()))
                .map(stage -> " AND NOT " + stage.upserted("c"))
                .orElse("");
        return " FROM " + key.on().own() + " c JOIN " + key.to().own() + " p ON " + key.joins("c", "p") + " WHERE "
                + goes + " AND NOT " + going("c") + stays + heir;
    }

    /** Whether the run may change values that this key refers to, and no rule would follow that. */
    boolean blocksUpdates(ForeignKey key) {
        return "ar".indexOf(key.onUpdate()) >= 0
                && graph.stage(key.parent())
                        .filter(stage -> stage.hasUpserts() && !stage.key().containsAll(key.referenced()))
                        .isPresent();
    }

    private void begin() {
        sql.run("CREATE TEMPORARY TABLE " + TABLE + " (relation oid, place tid, displaced boolean) ON COMMIT DROP");
        made = true;
        for (StagingTable stage : graph.stages()) {
            if (stage.hasDeletes() || stage.clearing()) {
                add(
                        stage.name(),
                        false,
                        "SELECT t.tableoid, t.ctid FROM " + stage.table() + " t WHERE " + stage.deleted("t"));
            }
        }
    }

    private void spread(boolean displace) {
        for (boolean more = true; more; ) {
            more = false;
            sql.run("ANALYZE " + TABLE);
            for (ForeignKey key : graph.keys()) {
                boolean blocks = "ar".indexOf(key.onDelete()) >= 0;
                if (loses(key.parent()) && (key.onDelete() == 'c' || (blocks && displace))) {
                    more |= addChildren(key, false, blocks);
                }
                if (displace && blocksUpdates(key)) {
                    more |= addChildren(key, true, true);
                }
            }
        }
    }

    /** Never a kept row, nor one that the run itself writes. */
    private boolean addChildren(ForeignKey key, boolean byUpdate, boolean displaced) {
        String spared = graph.stage(key.child())
                .map(stage -> " AND NOT " + stage.kept("c") + " AND NOT " + stage.upserted("c"))
                .orElse("");
        return add(key.child(), displaced, "SELECT DISTINCT c.tableoid, c.ctid" + abandoned(key, byUpdate) + spared);
    }

    private boolean add(TableName table, boolean displaced, String rows) {
        boolean any = sql.run("INSERT INTO " + TABLE + " SELECT *, " + displaced + " FROM (" + rows + ") found") > 0;
        if (any) {
            losing.add(table);
            if (displaced) {
                displacedFrom.add(table);
            }
        }
        return any;
    }
}
