package dev.recordferry.database.h2.apply;

import dev.recordferry.database.h2.catalog.WorkTables;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.keep.KeepDialect;
import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** H2's part in following foreign keys from kept rows. */
record H2KeepDialect(Sql sql, TargetTables plans, WorkTables workTables) implements KeepDialect {
    @Override
    public Collection<ForeignKey> foreignKeys() {
        return plans.foreignKeys();
    }

    @Override
    public Table table(TableName name) {
        return plans.table(name);
    }

    @Override
    public String stored(TableName name) {
        plans.triggers().refuse(name, "SELECT");
        return Sql.quote(name);
    }

    @Override
    public Optional<Staged> upserts(TableName name) {
        return plans.stage(name)
                .map(StagingTable::plan)
                .filter(TablePlan::isOpen)
                .map(plan -> new Staged(plan.rows(), Sql::quote));
    }

    @Override
    public Optional<Staged> deletes(TableName name) {
        return plans.stage(name).flatMap(StagingTable::deletes).map(keys -> new Staged(keys, Sql::quote));
    }

    @Override
    public boolean clears(TableName name) {
        return plans.stage(name).filter(StagingTable::clearing).isPresent();
    }

    @Override
    public void exemptFromDelete(TableName name, UnaryOperator<String> condition) {
        plans.stage(name).orElseThrow().exemptFromDelete(condition);
    }

    @Override
    public String createWorkTable(List<Column> columns, int indexed) {
        return workTables.create(
                Sql.join(
                        columns.size(),
                        i -> KeepDialect.column(i) + " "
                                + plans.types().base(columns.get(i).type())),
                indexed == 0 ? List.of() : List.of(Sql.join(indexed, KeepDialect::column)));
    }

    @Override
    public String same(List<String> left, List<String> right) {
        return Sql.allOf(left.size(), i -> left.get(i) + " IS NOT DISTINCT FROM " + right.get(i));
    }

    /** The checks are off within one command, as in {@link ChangeApplier}. */
    @Override
    public void rewrite(List<Rewrite> rewrites, Set<ForeignKey> dangling) {
        for (Rewrite rewrite : rewrites) {
            plans.triggers().refuse(rewrite.table(), "DELETE");
            plans.triggers().refuse(rewrite.table(), "INSERT");
            Sql onTable = sql.about(rewrite.table());
            String table = Sql.quote(rewrite.table());
            String setChecks = "ALTER TABLE " + table + " SET REFERENTIAL_INTEGRITY ";
            String on = setChecks + "TRUE NOCHECK";
            onTable.run(on);
            try {
                onTable.run("%sFALSE; DELETE FROM %s WHERE %s; %s; %s"
                        .formatted(setChecks, table, rewrite.where(), rewrite.insert(), on));
            } finally {
                onTable.run(on);
            }
        }
    }
}
