package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.postgres.catalog.ForeignKey;
import dev.recordferry.database.postgres.ddl.SuspendedForeignKeys;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Drops the foreign keys that would act on rows which only seem to go or change, and adds them back afterwards. It
 * always works, but readers of their tables wait until the commit.
 */
final class ForeignKeySuspension {
    private final Sql sql;
    private final TargetTables graph;
    private final Report report;
    private final SuspendedForeignKeys suspended;

    ForeignKeySuspension(Sql sql, TargetTables graph, Report report) {
        this.sql = sql;
        this.graph = graph;
        this.report = report;
        this.suspended = new SuspendedForeignKeys(sql);
    }

    /** Whether deleting a row of this table and inserting it again would set a foreign key off. */
    boolean isNeededFor(TableName table) {
        return !acting(table).isEmpty();
    }

    void free(TableName table) {
        drop(acting(table));
    }

    /**
     * Where a value that others refer to passes from one row to another, an ON UPDATE or ON DELETE rule would drag along
     * children that, at the source, have stayed with the value.
     */
    void freeMovingValues() {
        for (StagingTable stage : graph.upserting()) {
            drop(acting(stage.name()).stream()
                    .filter(key -> !Set.copyOf(key.referenced()).equals(Set.copyOf(stage.key())))
                    .filter(key -> sql.exists("SELECT FROM " + stage.table() + " t JOIN " + stage.future() + " s ON "
                            + ForeignKey.equal("t", key.referenced(), "s", key.referenced()) + " WHERE ("
                            + stage.sameKey("s", "t") + ") IS NOT TRUE AND NOT (" + stage.untouched("t") + ")"))
                    .toList());
        }
    }

    /** Does for the rows that really went what the dropped keys would have done, and adds the keys back. */
    void end(WriteCounts tally, ViolationCollector blockers) {
        List<ForeignKey> keys = suspended.dropped();
        if (keys.isEmpty()) {
            return;
        }
        for (boolean more = true; more; ) {
            more = false;
            for (ForeignKey key : keys) {
                long rows = applyOnDelete(key, gone(keys.indexOf(key)));
                tally.cascaded(key.child(), rows);
                more |= rows > 0 && key.child().equals(key.parent());
            }
        }
        IntStream.range(0, keys.size()).forEach(i -> sql.run("DROP TABLE " + gone(i)));
        sql.run("SET CONSTRAINTS ALL IMMEDIATE");
        report.line("As a last resort, "
                + Wording.list(keys.stream().map(ForeignKey::name).toList())
                + " had to be dropped and added back, so readers of "
                + Wording.list(keys.stream()
                        .flatMap(key -> Stream.of(key.parent(), key.child()))
                        .distinct()
                        .toList()) + " wait until the commit.");
        suspended.restore(blockers, report);
    }

    private long applyOnDelete(ForeignKey key, String gone) {
        String orphaned = " WHERE EXISTS (SELECT FROM " + gone + " p WHERE " + key.joins("c", "p")
                + ") AND NOT EXISTS (SELECT FROM " + key.to().own() + " p WHERE " + key.joins("c", "p") + ")";
        if (key.onDelete() == 'c') {
            // A table that refers to itself loses further rows with each that goes.
            String returning = key.child().equals(key.parent())
                    ? " RETURNING " + Sql.quote(key.referenced()) + ") INSERT INTO " + gone + " SELECT * FROM taken"
                    : "";
            return sql.run((returning.isEmpty() ? "" : "WITH taken AS (") + "DELETE FROM "
                    + key.on().own() + " c" + orphaned + returning);
        }
        if (key.onDelete() == 'n' && !key.definition().contains("SET NULL (")) {
            return sql.run("UPDATE " + key.on().own() + " c SET "
                    + key.columns().stream()
                            .map(column -> Sql.quote(column) + " = NULL")
                            .collect(joining(", ")) + orphaned);
        }
        return 0;
    }

    private List<ForeignKey> acting(TableName table) {
        return graph.keysTo(table).stream()
                .filter(key -> key.acts() && !suspended.dropped().contains(key))
                .toList();
    }

    private void drop(List<ForeignKey> keys) {
        for (ForeignKey key : keys) {
            sql.run("CREATE TEMPORARY TABLE " + gone(suspended.dropped().size()) + " ON COMMIT DROP AS SELECT "
                    + Sql.quote(key.referenced()) + " FROM " + key.to().own() + " t WHERE "
                    + graph.stage(key.parent()).orElseThrow().deleted("t"));
            suspended.drop(List.of(key));
        }
    }

    /** The referenced values of the parent rows that the run deletes. */
    private static String gone(int key) {
        return "pg_temp.recordferry_gone_" + key;
    }
}
