package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.keep.KeepDialect;
import dev.recordferry.database.postgres.catalog.ForeignKeyConstraint;
import dev.recordferry.database.postgres.catalog.PostgresViolations;
import dev.recordferry.database.postgres.catalog.TableCatalog;
import dev.recordferry.database.postgres.ddl.SuspendedForeignKeys;
import dev.recordferry.database.postgres.ddl.TableDdl;
import dev.recordferry.model.Column;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** PostgreSQL's part in following foreign keys from kept rows. */
final class PostgresKeepDialect implements KeepDialect {
    private final TargetTables tables;
    private final TriggerSuspension triggers;
    private final ForeignKeySuspension suspension;
    private final Report report;
    private final List<String> workTables = new ArrayList<>();
    private final List<ForeignKeyConstraint> stillDropped = new ArrayList<>();

    PostgresKeepDialect(
            TargetTables tables, TriggerSuspension triggers, ForeignKeySuspension suspension, Report report) {
        this.tables = tables;
        this.triggers = triggers;
        this.suspension = suspension;
        this.report = report;
    }

    @Override
    public Collection<ForeignKey> foreignKeys() {
        return tables.foreignKeys().stream().map(ForeignKeyConstraint::key).toList();
    }

    @Override
    public Table table(TableName name) {
        return new TableCatalog(tables.sql(), tables.relations())
                .read(List.of(tables.relations().get(name)))
                .get(0);
    }

    @Override
    public String stored(TableName name) {
        triggers.bypassRowSecurity(name);
        return tables.relations().get(name).ownRows();
    }

    @Override
    public Optional<Staged> upserts(TableName name) {
        return tables.stage(name)
                .filter(StagingTable::hasUpserts)
                .map(stage -> new Staged(stage.upserts(), Sql::quote));
    }

    @Override
    public Optional<Staged> deletes(TableName name) {
        return tables.stage(name)
                .filter(StagingTable::hasDeletes)
                .map(stage -> new Staged(stage.deletes(), Sql::quote));
    }

    @Override
    public boolean clears(TableName name) {
        return tables.stage(name).filter(StagingTable::clearing).isPresent();
    }

    @Override
    public void exemptFromDelete(TableName name, UnaryOperator<String> condition) {
        tables.stage(name).orElseThrow().exemptFromDelete(condition);
    }

    @Override
    public String createWorkTable(List<Column> columns, int indexed) {
        String name = "pg_temp.recordferry_own_" + workTables.size();
        String definitions = Sql.join(columns.size(), i -> KeepDialect.column(i) + " " + TableDdl.type(columns.get(i)));
        tables.sql().run("CREATE TEMPORARY TABLE " + name + " (" + definitions + ") ON COMMIT DROP");
        if (indexed > 0) {
            tables.sql().run("CREATE INDEX ON " + name + " (" + Sql.join(indexed, KeepDialect::column) + ")");
        }
        workTables.add(name);
        return name;
    }

    /** As text, which can be hashed, and which types with no equality operator have too. */
    @Override
    public String same(List<String> left, List<String> right) {
        return "ROW(%s)::text = ROW(%s)::text".formatted(String.join(", ", left), String.join(", ", right));
    }

    @Override
    public void rewrite(List<Rewrite> rewrites, Set<ForeignKey> dangling) {
        Sql sql = tables.sql();
        Set<TableName> names = new HashSet<>();
        rewrites.forEach(rewrite -> names.add(rewrite.table()));
        triggers.disable(tables, names, report);
        SuspendedForeignKeys suspended = new SuspendedForeignKeys(sql);
        for (ForeignKeyConstraint constraint : tables.foreignKeys()) {
            if (dangling.contains(constraint.key())) {
                suspension.dropAhead(constraint);
                stillDropped.add(constraint);
            } else if (names.contains(constraint.key().parent())) {
                suspended.drop(constraint);
            }
        }
        for (Rewrite rewrite : rewrites) {
            sql.about(rewrite.table()).run("DELETE FROM " + stored(rewrite.table()) + " WHERE " + rewrite.where());
        }
        rewrites.forEach(rewrite -> sql.about(rewrite.table()).run(rewrite.insert()));
        // A table with pending checks cannot be altered.
        sql.run("SET CONSTRAINTS ALL IMMEDIATE");
        PostgresViolations violations = new PostgresViolations(sql);
        suspended.restore(violations, SourceOrphans.NONE, report);
        violations.throwIfAny();
        sql.run("SET CONSTRAINTS ALL DEFERRED");
    }

    /** The foreign keys that can be added back only once the staged rows are written. */
    List<ForeignKeyConstraint> stillDropped() {
        return stillDropped;
    }

    void dropWorkTables() {
        if (!workTables.isEmpty()) {
            tables.sql().run("DROP TABLE " + String.join(", ", workTables));
        }
    }
}
