package dev.recordferry.database.mysql.ddl;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.write.SqlLedger;
import java.util.List;
import java.util.Optional;

/** The ledger's tables, in the URL's database. */
public record LedgerTables(Connections connections, Sql sql) implements SqlLedger.Tables {
    @Override
    public Optional<String> find() {
        return exists(sql, SqlLedger.LEDGER) ? Optional.of("") : Optional.empty();
    }

    @Override
    public String create() {
        createOutsideTransaction(connections, SqlLedger.definitions("", "longtext"));
        return "";
    }

    static boolean exists(Sql sql, String table) {
        return sql.exists(
                "SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?", table);
    }

    /** Uses another connection, since DDL would commit the import's transaction. */
    static void createOutsideTransaction(Connections connections, List<String> statements) {
        try (Sql other = connections.open()) {
            statements.forEach(
                    statement -> other.run(statement + " ENGINE=InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"));
        }
    }
}
