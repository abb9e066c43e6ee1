package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.schema.DdlJournal;
import dev.recordferry.database.write.SqlLedger;
import dev.recordferry.model.Constraint;
import java.util.List;
import java.util.Optional;

/** The ledger's tables, in the URL's database. */
public record LedgerTables(Connections connections, Sql sql) implements SqlLedger.Tables {
    public static final String OPTIONS = " ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";

    @Override
    public Optional<String> find() {
        return exists(sql, SqlLedger.LEDGER) ? Optional.of("") : Optional.empty();
    }

    @Override
    public String create() {
        createOutsideTransaction(connections, SqlLedger.definitions("", "longtext"));
        return "";
    }

    public static boolean exists(Sql sql, String table) {
        return sql.exists(
                "SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?", table);
    }

    /** Uses another connection, since DDL would commit the import's transaction. */
    static void createOutsideTransaction(Connections connections, List<String> statements) {
        try (Sql other = connections.open()) {
            statements.forEach(statement -> other.run(statement + OPTIONS));
        }
    }

    /** Stores the {@link DdlJournal} beside the ledger. A constraint is identified by its name. */
    public record Journal(Connections connections, Sql sql) implements DdlJournal.Store {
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
}
