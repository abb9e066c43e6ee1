package dev.recordferry.database.postgres;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.AdvisoryLock;
import dev.recordferry.database.write.SqlLedger;
import dev.recordferry.model.FerryException;
import java.util.Optional;

/** The ledger is in the schema where the importer's user created it: the first on that user's search path. */
record LedgerTables(Sql sql) implements SqlLedger.Tables {
    @Override
    public Optional<String> find() {
        return schemaOf(SqlLedger.LEDGER, false);
    }

    /**
     * The schema that has this table, quoted and followed by a dot. The current schema comes first.
     *
     * @param onlyReadable whether to skip a table that the user may not read
     */
    Optional<String> schemaOf(String table, boolean onlyReadable) {
        return sql.first("""
                SELECT quote_ident(n.nspname) || '.' FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relname = ? AND c.relkind = 'r' AND c.relpersistence <> 't' AND has_schema_privilege(n.oid, 'USAGE')
                  AND (NOT ? OR has_table_privilege(c.oid, 'SELECT'))
                ORDER BY n.nspname <> current_schema(), n.nspname""", row -> row.getString(1), table, onlyReadable);
    }

    @Override
    public String create() {
        // Importers of other names may be about to create them too.
        sql.run("SELECT pg_advisory_xact_lock(" + AdvisoryLock.LOCK_CLASS + ", 0)");
        String schema = find().or(this::creatableSchema).orElseThrow(() -> cannotCreate("its ledger"));
        SqlLedger.definitions(schema, "text").forEach(sql::run);
        return schema;
    }

    /** The schema in which the ledger could be created. */
    Optional<String> creatableSchema() {
        return sql.texts("""
                SELECT quote_ident(nspname) || '.' FROM pg_catalog.pg_namespace
                WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND has_schema_privilege(oid, 'CREATE')
                ORDER BY nspname <> current_schema(), nspname""").stream().findFirst();
    }

    FerryException cannotCreate(String what) {
        return new FerryException(
                "The importer's user may not create " + what + " in any schema of the target",
                "Have an administrator run:\n  " + grant());
    }

    String grant() {
        return sql.text(
                "SELECT format('GRANT CREATE ON SCHEMA %I TO %I;', coalesce(current_schema(), 'public'), current_user)");
    }
}
