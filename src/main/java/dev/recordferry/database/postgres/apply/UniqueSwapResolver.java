package dev.recordferry.database.postgres.apply;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Lets unique values move between rows. PostgreSQL checks a unique index at each row, so the row that holds a value must
 * let go of it first. There are three ways, tried in this order:
 *
 * <ol>
 *   <li>Delete the row and insert it again in the same statement, if no foreign key would act on that.
 *   <li>Park it on a value that no row has, in a statement before.
 *   <li>Drop those foreign keys for a while, and then do the first. Only this makes readers wait.
 * </ol>
 */
final class UniqueSwapResolver {
    private final Sql sql;
    private final TargetTables graph;
    private final ForeignKeySuspension lastResort;
    private final List<UniqueIndex> toPark = new ArrayList<>();
    private final Set<TableName> reinsertedWhole = new HashSet<>();

    UniqueSwapResolver(Sql sql, TargetTables graph, ForeignKeySuspension lastResort) {
        this.sql = sql;
        this.graph = graph;
        this.lastResort = lastResort;
    }

    /** An update cannot set a column that is GENERATED ALWAYS AS IDENTITY. */
    void reinsertChangedIdentities(StagingTable stage) {
        for (Column column : stage.destination().columns().values()) {
            String name = Sql.quote(column.name());
            if ("ALWAYS".equals(column.identity())
                    && !stage.key().contains(column.name())
                    && stage.reinsert("EXISTS (SELECT FROM " + stage.table() + " t WHERE " + stage.sameKey("s", "t")
                            + " AND t." + name + " <> s." + name + ")")) {
                lastResort.free(stage.name());
            }
        }
    }

    /** Finds the rows whose value another row wants, and takes the first way for them where it is open. */
    void reinsertWhereHarmless() {
        for (UniqueIndex index : UniqueIndex.all(sql, graph)) {
            if (index.stage().key().isEmpty()) {
                continue;
            }
            if (!lastResort.isNeededFor(index.stage().name())) {
                reinsertHolders(index);
            } else if (sql.exists(
                    "SELECT" + index.contests() + " AND " + index.stage().upserted("t"))) {
                toPark.add(index);
            }
        }
    }

    /** The second way. Part of each attempt, since a failed one undoes it. */
    void park() {
        for (UniqueIndex index : toPark) {
            StagingTable stage = index.stage();
            List<Column> columns = index.inputs().stream()
                    .filter(name ->
                            stage.imported().contains(name) && !stage.key().contains(name))
                    .map(name -> stage.target().column(name).orElseThrow())
                    .filter(column -> column.generated() == null && !"ALWAYS".equals(column.identity()))
                    .toList();
            if (columns.isEmpty()) {
                continue;
            }
            String holders =
                    "(SELECT tableoid, ctid, row_number() OVER () AS n FROM (SELECT DISTINCT t.tableoid, t.ctid"
                            + index.contests() + " AND " + stage.upserted("t") + ") held) h";
            String held = " WHERE r.tableoid = h.tableoid AND r.ctid = h.ctid";
            // A row that leaves a partial index needs no made-up value: its new ones will do.
            List<String> conditional = columns.stream()
                    .map(Column::name)
                    .filter(name -> index.expressions().stream().noneMatch(Set.of(name, Sql.quote(name))::contains))
                    .toList();
            if (!index.condition().equals("true") && !conditional.isEmpty()) {
                sql.run("UPDATE " + stage.table() + " r SET "
                        + conditional.stream()
                                .map(name -> Sql.quote(name) + " = f." + Sql.quote(name))
                                .collect(joining(", "))
                        + " FROM " + holders + ", (SELECT * FROM " + stage.future() + " future WHERE ("
                        + index.condition() + ") IS NOT TRUE) f" + held + " AND " + stage.sameKey("f", "r"));
            }
            columns.stream()
                    .sorted(Comparator.comparing(column -> inForeignKey(stage, column)))
                    .flatMap(column ->
                            spareValue(stage, index, column)
                                    .map(value -> Sql.quote(column.name()) + " = " + value)
                                    .stream())
                    .findFirst()
                    .ifPresent(assignment ->
                            sql.run("UPDATE " + stage.table() + " r SET " + assignment + " FROM " + holders + held));
        }
    }

    /**
     * After a failed attempt, takes the third way for the table that the server named.
     *
     * @param conflict whether it objected to a unique or an exclusion constraint
     * @return false if there is nothing more to try
     */
    boolean escalate(Sql.Failed failed, boolean conflict) {
        if (!toPark.isEmpty()
                && (!conflict
                        || toPark.stream().anyMatch(index -> tableOf(failed).equals(Optional.of(index.stage()))))) {
            // Parking itself may be what a check or a foreign key objects to.
            List<UniqueIndex> given = toPark.stream()
                    .filter(index -> tableOf(failed).equals(Optional.of(index.stage())))
                    .toList();
            for (UniqueIndex index : given.isEmpty() ? List.copyOf(toPark) : given) {
                toPark.remove(index);
                lastResort.free(index.stage().name());
                reinsertHolders(index);
            }
            return true;
        }
        // The holders could not be told: an exclusion constraint, or an index with its own collation or operators.
        Optional<StagingTable> stage =
                tableOf(failed).filter(named -> conflict && named.hasUpserts() && reinsertedWhole.add(named.name()));
        if (stage.isEmpty()
                || !stage.get()
                        .reinsert("EXISTS (SELECT FROM " + stage.get().table() + " t WHERE "
                                + stage.get().sameKey("s", "t") + ")")) {
            return false;
        }
        lastResort.free(stage.get().name());
        return true;
    }

    private void reinsertHolders(UniqueIndex index) {
        StagingTable stage = index.stage();
        String key =
                stage.key().stream().map(column -> "t." + Sql.quote(column)).collect(joining(", "));
        stage.reinsert("(" + Sql.quote(stage.key()) + ") IN (SELECT " + key + index.contests() + ")");
    }

    private Optional<StagingTable> tableOf(Sql.Failed failed) {
        return ViolationFinder.tableOf(failed)
                .flatMap(graph.relations()::find)
                .map(graph.relations()::root)
                .flatMap(table -> graph.stage(table.name()));
    }

    private boolean inForeignKey(StagingTable stage, Column column) {
        return graph.keys().stream()
                .anyMatch(
                        key -> key.child().equals(stage.name()) && key.columns().contains(column.name()));
    }

    /** A value for the row {@code r}, the {@code h.n}th to be parked, that no other row has or wants. None for a column that others refer to. */
    private Optional<String> spareValue(StagingTable stage, UniqueIndex index, Column column) {
        String name = Sql.quote(column.name());
        if (graph.keysTo(stage.name()).stream().anyMatch(key -> key.referenced().contains(column.name()))) {
            return Optional.empty();
        }
        if (column.nullable()
                && index.nullsDistinct()
                && index.expressions().stream().anyMatch(Set.of(column.name(), name)::contains)) {
            return Optional.of("NULL");
        }
        String highest = "greatest((SELECT max(" + name + ") FROM " + stage.table() + "), (SELECT max(" + name
                + ") FROM " + stage.upserts() + "))";
        return Optional.ofNullable(
                column.type().array()
                        ? null
                        : switch (column.type().kind()) {
                            // Keeping the old text after the random part gives a check on its form the best chance.
                            case TEXT, PADDED_TEXT ->
                                "left('p' || left(md5(random()::text), 12) || r." + name + ", "
                                        + requireNonNullElse(column.type().size(), Integer.MAX_VALUE) + ")";
                            case INTEGER, DECIMAL, FLOAT -> highest + " + h.n";
                            case DATE, TIMESTAMP, TIMESTAMP_TZ -> highest + " + h.n * interval '1 day'";
                            case UUID -> "gen_random_uuid()";
                            case BINARY -> "uuid_send(gen_random_uuid())";
                            default -> null;
                        });
    }
}
