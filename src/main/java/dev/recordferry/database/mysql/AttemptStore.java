package dev.recordferry.database.mysql;

import dev.recordferry.database.Attempts;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Constraint;
import java.util.List;

/** Keeps {@link Attempts} beside the ledger. A constraint is known by its name. */
record AttemptStore(Connections connections, Sql sql) implements Attempts.Store {
    @Override
    public boolean exists() {
        return LedgerTables.exists(sql, Attempts.TABLE);
    }

    @Override
    public void create() {
        LedgerTables.createAside(
                connections,
                List.of(
                        "CREATE TABLE IF NOT EXISTS " + Attempts.TABLE
                                + " (importer varchar(200), table_name varchar(64), item varchar(200), PRIMARY KEY (importer, table_name, item))"));
    }

    @Override
    public String item(Constraint constraint) {
        return ConstraintDdl.drop(constraint).substring("DROP ".length());
    }
}
