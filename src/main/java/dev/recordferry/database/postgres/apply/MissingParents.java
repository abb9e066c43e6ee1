package dev.recordferry.database.postgres.apply;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.database.postgres.catalog.KeyMatch;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.model.Constraint;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Carries out {@code missingParent}: changes references whose parent the target will not have. */
record MissingParents(Sql sql, TargetTables graph) {
    void replace(WriteCounts tally) {
        for (StagingTable stage : graph.stages()) {
            Map<String, Optional<String>> settings = stage.destination().missingParents();
            for (Constraint key : stage.target().foreignKeys()) {
                List<String> columns =
                        key.columns().stream().filter(settings::containsKey).toList();
                Optional<Relations.Relation> parent = graph.relations().find(requireNonNull(key.references()));
                if (columns.isEmpty()
                        || !key.enforced()
                        || parent.isEmpty()
                        || !stage.imported().containsAll(key.columns())) {
                    continue;
                }
                String orphan = graph.lacksParent(
                        "s", KeyMatch.of(key), key.references(), parent.get().own());
                if (!stage.key().isEmpty()
                        && graph.stage(key.references())
                                .filter(parents -> parents.hasDeletes() || parents.clearing())
                                .isPresent()) {
                    stageRowsThatLoseTheirParent(stage, orphan);
                }
                if (stage.hasUpserts()) {
                    String values = columns.stream()
                            .map(column -> Sql.quote(column) + " = "
                                    + requireNonNull(settings.get(column))
                                            .map(Sql::literal)
                                            .orElse("NULL"))
                            .collect(joining(", "));
                    tally.reparented(
                            stage.name(),
                            sql.run("UPDATE " + stage.upserts() + " s SET " + values + " WHERE " + orphan));
                }
            }
        }
    }

    /** A parent that stopped matching the exporter's {@code where} is deleted, while its children are not sent again. */
    private void stageRowsThatLoseTheirParent(StagingTable stage, String orphan) {
        stage.allowConvertedUpserts();
        String columns = Sql.quote(stage.imported());
        sql.run("INSERT INTO " + stage.upserts() + " (" + columns + ") SELECT " + columns + " FROM " + stage.table()
                + " s WHERE " + stage.untouched("s") + " AND NOT " + stage.kept("s") + " AND " + orphan);
    }
}
