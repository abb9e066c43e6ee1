package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.ForeignKeyConstraint;
import dev.recordferry.database.postgres.connection.CopyReader;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds the foreign keys that stand in the way of orphans that the source holds. Even a NOT VALID key refuses new ones. */
record OrphanedRows(TargetTables tables, SourceOrphans orphans) {
    /** Those of these keys under which the source has deleted a parent and kept its children. */
    List<ForeignKeyConstraint> byDeletes(Predicate<ForeignKeyConstraint> among) {
        return candidates().stream()
                .filter(among)
                .filter(each -> losesParents(each) && orphans.keepsChildren(each.key(), children(each)))
                .toList();
    }

    /** The keys under which a staged row has no parent. */
    List<ForeignKeyConstraint> byUpserts() {
        return candidates().stream()
                .filter(each -> stagesOrphans(each) && sourceLacksParents(each.key()))
                .toList();
    }

    /**
     * Whether rows that the run leaves alone refer to a row that it deletes, and to no other. The first query nearly
     * always finds none, and saves the second, which may read the whole parent table.
     */
    boolean losesParents(ForeignKeyConstraint constraint) {
        return tables.stage(constraint.key().parent())
                .filter(StagingTable::deletesRows)
                .filter(parents -> parents.exists("SELECT" + childrenOfDeleted(constraint, parents)))
                .filter(parents -> parents.exists("SELECT" + orphanedByDeletes(constraint, parents)))
                .isPresent();
    }

    private SourceOrphans.Children children(ForeignKeyConstraint constraint) {
        StagingTable parents = tables.stage(constraint.key().parent()).orElseThrow();
        return (columns, each) -> {
            String query = "SELECT " + Sql.join(columns, column -> "c." + Sql.quote(column.name()))
                    + orphanedByDeletes(constraint, parents);
            tables.sql().perform(connection -> CopyReader.readAll(connection, query, each));
        };
    }

    /** As {@link #childrenOfDeleted}, without those that have another parent afterwards. */
    private String orphanedByDeletes(ForeignKeyConstraint constraint, StagingTable parents) {
        return childrenOfDeleted(constraint, parents) + " AND "
                + tables.lacksParent("c", constraint.key(), constraint.to(), "true");
    }

    /** FROM and WHERE clauses for the children {@code c}. */
    private String childrenOfDeleted(ForeignKeyConstraint constraint, StagingTable parents) {
        return " FROM %s d JOIN %s c ON %s WHERE %s AND %s"
                .formatted(
                        constraint.to().ownRows(),
                        constraint.on().ownRows(),
                        constraint.joins("c", "d"),
                        parents.deleted("d"),
                        untouched(constraint.key().child(), "c"));
    }

    private List<ForeignKeyConstraint> candidates() {
        return tables.foreignKeys().stream()
                .filter(each -> orphans.valid().contains(SourceOrphans.Key.of(each.key()))
                        || (orphans.possible(each.key()) && each.definition().endsWith(" NOT VALID")))
                .toList();
    }

    private boolean stagesOrphans(ForeignKeyConstraint constraint) {
        return withUpserts(constraint.key().child())
                .filter(stage -> stage.exists("SELECT FROM (SELECT * FROM %s future WHERE %s) s WHERE %s"
                        .formatted(
                                stage.mergedUpserts(),
                                constraint.partitionCondition(),
                                tables.lacksParent("s", constraint.key(), constraint.to(), "true"))))
                .isPresent();
    }

    private boolean sourceLacksParents(ForeignKey key) {
        return orphans.lacksParents(key, () -> rowsAfter(key.parent()));
    }

    private long rowsAfter(TableName table) {
        String rows = tables.relations().get(table).ownRows();
        return tables.sql().number("SELECT count(*) FROM " + rows + " t WHERE " + untouched(table, "t"))
                + withUpserts(table)
                        .map(stage -> tables.sql().number("SELECT count(*) FROM " + stage.upserts()))
                        .orElse(0L);
    }

    private String untouched(TableName table, String row) {
        return tables.stage(table).map(stage -> stage.untouched(row)).orElse("true");
    }

    private Optional<StagingTable> withUpserts(TableName table) {
        return tables.stage(table).filter(StagingTable::hasUpserts);
    }
}
