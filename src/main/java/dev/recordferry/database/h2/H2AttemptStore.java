package dev.recordferry.database.h2;

import dev.recordferry.database.Attempts;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Constraint;

/** Keeps {@link Attempts} beside the ledger. A constraint is known by its definition, since its name may be H2's choice. */
record H2AttemptStore(Sql aside) implements Attempts.Store {
    @Override
    public boolean exists() {
        return H2Ledger.exists(aside, Attempts.TABLE);
    }

    @Override
    public void create() {
        aside.run("CREATE TABLE IF NOT EXISTS " + Attempts.TABLE
                + " (importer varchar, table_name varchar, item varchar, PRIMARY KEY (importer, table_name, item))");
    }

    @Override
    public String item(Constraint constraint) {
        return constraint.kind() + " " + constraint.definition();
    }
}
