package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.schema.DdlJournal;
import dev.recordferry.model.Constraint;
import java.util.List;

/** Stores the {@link DdlJournal} beside the ledger. A constraint is identified by its name. */
public record DdlJournalTable(Connections connections, Sql sql) implements DdlJournal.Store {
    @Override
    public boolean exists() {
        return LedgerTables.exists(sql, DdlJournal.TABLE);
    }

    @Override
    public void create() {
        String create = "CREATE TABLE IF NOT EXISTS " + DdlJournal.TABLE
                + " (importer varchar(200), table_name varchar(64), item varchar(200), PRIMARY KEY (importer, table_name, item))";
        LedgerTables.createOutsideTransaction(connections, List.of(create));
    }

    @Override
    public String item(Constraint constraint) {
        return ConstraintDdl.drop(constraint).substring("DROP ".length());
    }
}
