package dev.recordferry.database.h2;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.h2.catalog.InformationSchema;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.write.SqlRunTable;
import java.util.List;
import java.util.Optional;

/** The table of runs, in the connection's schema. */
record RunTableLocation(Sql sql) implements SqlRunTable.Location {
    @Override
    public Optional<String> find() {
        return InformationSchema.tableExists(sql, Ledger.RunTable.NAME) ? Optional.of("") : Optional.empty();
    }

    @Override
    public String create() {
        String definition = SqlRunTable.definition("", "varchar");
        // IF NOT EXISTS fails while another importer is creating the same table.
        sql.tryInAutoCommit(definition).ifPresent(raced -> sql.run(definition));
        return "";
    }

    @Override
    public List<String> userTables() {
        return sql.list("""
                SELECT TABLE_SCHEMA, TABLE_NAME FROM INFORMATION_SCHEMA.TABLES
                WHERE TABLE_TYPE = 'BASE TABLE' AND LOWER(TABLE_SCHEMA) NOT IN ('information_schema', 'pg_catalog')
                  AND LOWER(LEFT(TABLE_NAME, 12)) <> 'recordferry_'""", row -> Sql.quote(row.getString(1)) + "." + Sql.quote(row.getString(2)));
    }
}
