package dev.recordferry.database.mysql.apply;

import dev.recordferry.database.keep.KeepDialect;
import dev.recordferry.database.mysql.catalog.TargetTable;
import dev.recordferry.database.mysql.connection.RowConditions;
import dev.recordferry.database.mysql.ddl.ImportSession;
import dev.recordferry.database.mysql.ddl.TempTables.TempTable;
import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The part of MySQL and MariaDB in following foreign keys from kept rows. The session's key checks are off. */
record MySqlKeepDialect(ImportSession session, Map<TableName, StagingTable> stages, ApplyStatements statements)
        implements KeepDialect {
    @Override
    public Collection<ForeignKey> foreignKeys() {
        Set<TableName> known = session.tables().all().keySet();
        return known.stream()
                .flatMap(table -> session.tables().foreignKeys().from(table).stream())
                .filter(key -> known.contains(key.parent()))
                .toList();
    }

    @Override
    public Table table(TableName name) {
        return session.tables().get(name).table();
    }

    @Override
    public String stored(TableName name) {
        return session.tables().stored(name);
    }

    @Override
    public String named(TableName name) {
        return session.tables().get(name).from();
    }

    @Override
    public Optional<Staged> upserts(TableName name) {
        return staged(name, StagingTable::upserts);
    }

    @Override
    public Optional<Staged> deletes(TableName name) {
        return staged(name, StagingTable::deletes);
    }

    private Optional<Staged> staged(TableName name, Function<StagingTable, Optional<TempTable>> which) {
        return stage(name)
                .flatMap(stage -> which.apply(stage)
                        .map(temp -> new Staged(
                                temp.name(),
                                column -> TempTable.column(stage.imported().indexOf(column)))));
    }

    private Optional<StagingTable> stage(TableName name) {
        return Optional.ofNullable(stages.get(name));
    }

    @Override
    public boolean clears(TableName name) {
        return stage(name).filter(StagingTable::clearing).isPresent();
    }

    @Override
    public void exemptFromDelete(TableName name, UnaryOperator<String> condition) {
        stage(name)
                .ifPresent(stage ->
                        stage.exemptFromDelete(condition.apply(stage.target().alias())));
    }

    @Override
    public String createWorkTable(List<Column> columns, int indexed) {
        return session.temps().create(columns, indexed).name();
    }

    @Override
    public String same(List<String> left, List<String> right) {
        return RowConditions.equalOrNull(left, right);
    }

    @Override
    public String printable(String value) {
        return "HEX(" + value + ")";
    }

    @Override
    public void rewrite(List<Rewrite> rewrites, Set<ForeignKey> dangling) {
        for (Rewrite rewrite : rewrites) {
            TargetTable target = session.tables().get(rewrite.table());
            statements.deleteToReinsert(target, target.from(), rewrite.where());
            statements.insert(target, rewrite.columns(), rewrite.values(), rewrite.from());
        }
    }
}
