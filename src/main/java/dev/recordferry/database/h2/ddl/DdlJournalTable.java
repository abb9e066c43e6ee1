package dev.recordferry.database.h2.ddl;

import dev.recordferry.database.h2.catalog.InformationSchema;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.schema.DdlJournal;
import dev.recordferry.model.Constraint;

/**
 * Stores the {@link DdlJournal} beside the ledger. A constraint is identified by its definition, since H2 may have
 * generated its name.
 *
 * @param sql a connection other than the import's, whose transaction DDL would commit
 */
public record DdlJournalTable(Sql sql) implements DdlJournal.Store {
    @Override
    public boolean exists() {
        return InformationSchema.tableExists(sql, DdlJournal.TABLE);
    }

    @Override
    public void create() {
        sql.run("CREATE TABLE IF NOT EXISTS " + DdlJournal.TABLE
                + " (importer varchar, table_name varchar, item varchar, PRIMARY KEY (importer, table_name, item))");
    }

    @Override
    public String item(Constraint constraint) {
        return constraint.kind() + " " + constraint.definition();
    }
}
