package dev.recordferry.database.postgres.apply;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Violation;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** The rows that {@code keep} guards. They are locked, so if one is no longer in its place afterwards, the import moved it. */
final class KeptRows {
    static final String TABLE = "pg_temp.recordferry_kept";

    private final Sql sql;
    private final List<StagingTable> stages;

    KeptRows(Sql sql, Collection<StagingTable> all) {
        this.sql = sql;
        this.stages =
                all.stream().filter(stage -> stage.destination().keep() != null).toList();
    }

    /** Notes them, and takes out of the stages whatever would touch them. */
    void setApart(WriteCounts tally) {
        if (stages.isEmpty()) {
            return;
        }
        sql.run("CREATE TEMPORARY TABLE " + TABLE + " (owner int, relation oid, place tid, key text[]) ON COMMIT DROP");
        for (StagingTable stage : stages) {
            String key = ViolationCollector.keyTexts(stage.key());
            sql.run("INSERT INTO " + TABLE + " SELECT " + stages.indexOf(stage) + ", tableoid, ctid, " + key + " FROM "
                    + stage.table() + " WHERE (" + stage.destination().keep() + "\n) FOR SHARE");
        }
        sql.run("ANALYZE " + TABLE);
        for (StagingTable stage : stages) {
            String guarded =
                    " s USING " + stage.table() + " t WHERE " + stage.sameKey("s", "t") + " AND " + stage.kept("t");
            if (stage.hasDeletes()) {
                tally.kept(stage.name(), sql.run("DELETE FROM " + stage.deletes() + guarded));
            }
            if (stage.hasUpserts()) {
                tally.kept(
                        stage.name(),
                        sql.run("DELETE FROM " + stage.upserts()
                                + (stage.key().isEmpty() ? ownLooking(stage) : guarded)));
            }
        }
    }

    /** With no key, a source row that met the condition would never be cleared, and be there once more after each run. */
    private static String ownLooking(StagingTable stage) {
        String others = stage.target().columns().stream()
                .filter(column -> !stage.imported().contains(column.name()))
                .map(column -> ", NULL::" + column.type().sql() + " AS " + Sql.quote(column.name()))
                .collect(joining());
        return " s WHERE EXISTS (SELECT FROM (SELECT s.*" + others + ") "
                + Sql.quote(stage.name().name()) + " WHERE ("
                + stage.destination().keep() + "\n))";
    }

    void requireUntouched(ViolationCollector blockers) {
        for (StagingTable stage : stages) {
            String key = IntStream.range(0, stage.key().size())
                    .mapToObj(i ->
                            "k.key[" + (i + 1) + "] AS " + Sql.quote(stage.key().get(i)))
                    .collect(joining(", "));
            blockers.require(
                    Violation.Kind.KEPT,
                    stage.name(),
                    List.of(),
                    "",
                    stage.key(),
                    "SELECT " + key + " FROM " + TABLE + " k WHERE k.owner = " + stages.indexOf(stage)
                            + " AND NOT EXISTS (SELECT FROM " + stage.table()
                            + " t WHERE t.ctid = k.place AND t.tableoid = k.relation)");
        }
        if (!stages.isEmpty()) {
            sql.run("DROP TABLE " + TABLE);
        }
    }
}
