package dev.recordferry.database.h2.ddl;

import dev.recordferry.database.h2.H2Ledger;
import dev.recordferry.database.jdbc.DdlJournal;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Constraint;

/** Keeps {@link DdlJournal} beside the ledger. A constraint is known by its definition, since its name may be H2's choice. */
public record DdlJournalTable(Sql aside) implements DdlJournal.Store {
    @Override
    public boolean exists() {
        return H2Ledger.exists(aside, DdlJournal.TABLE);
    }

    @Override
    public void create() {
        aside.run("CREATE TABLE IF NOT EXISTS " + DdlJournal.TABLE
                + " (importer varchar, table_name varchar, item varchar, PRIMARY KEY (importer, table_name, item))");
    }

    @Override
    public String item(Constraint constraint) {
        return constraint.kind() + " " + constraint.definition();
    }
}
