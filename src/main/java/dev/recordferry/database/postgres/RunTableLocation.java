package dev.recordferry.database.postgres;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.write.SqlRunTable;
import java.util.List;
import java.util.Optional;

/** The table of runs is found and created as the ledger is, but without the ledger's lock, which an import may hold. */
record RunTableLocation(Sql sql) implements SqlRunTable.Location {
    @Override
    public Optional<String> find() {
        return new LedgerTables(sql).schemaOf(Ledger.RunTable.NAME, true);
    }

    @Override
    public String create() {
        LedgerTables ledger = new LedgerTables(sql);
        String schema =
                ledger.creatableSchema().orElseThrow(() -> ledger.cannotCreate("the table " + Ledger.RunTable.NAME));
        String definition = SqlRunTable.definition(schema, "text");
        // IF NOT EXISTS fails if another importer has just created the same table.
        sql.tryStatement(definition).ifPresent(raced -> sql.run(definition));
        return schema;
    }

    @Override
    public void requireCreatable() {
        LedgerTables ledger = new LedgerTables(sql);
        if (ledger.find().or(ledger::creatableSchema).isEmpty()) {
            throw ledger.cannotCreate("its ledger");
        }
    }

    @Override
    public void beforeCommit() {
        sql.run("SET LOCAL synchronous_commit = off");
    }

    @Override
    public List<String> userTables() {
        return sql.texts("""
                SELECT c.oid::regclass::text FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
                  AND c.relname !~ '^recordferry_'
                  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')""");
    }
}
