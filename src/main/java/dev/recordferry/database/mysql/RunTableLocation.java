package dev.recordferry.database.mysql;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.database.mysql.connection.Identifiers;
import dev.recordferry.database.mysql.connection.Privileges;
import dev.recordferry.database.mysql.ddl.LedgerTables;
import dev.recordferry.database.mysql.ddl.PostCommitDdl;
import dev.recordferry.database.write.SqlRunTable;
import java.util.List;
import java.util.Optional;

/** The table of runs, in the URL's database. */
record RunTableLocation(Connections connections, Sql sql) implements SqlRunTable.Location {
    @Override
    public Optional<String> find() {
        return LedgerTables.exists(sql, Ledger.RunTable.NAME) ? Optional.of("") : Optional.empty();
    }

    @Override
    public String create() {
        sql.run(SqlRunTable.definition("", "longtext") + LedgerTables.OPTIONS);
        return "";
    }

    @Override
    public void requireCreatable() {
        if (new LedgerTables(connections, sql).find().isEmpty()) {
            Privileges.require(connections, sql, List.of("SELECT", "INSERT", "DELETE", "CREATE"));
        }
    }

    @Override
    public boolean needsRecovery(String importer) {
        return PostCommitDdl.hasPending(sql, importer);
    }

    @Override
    public List<String> userTables() {
        return sql.list("""
                SELECT table_name FROM information_schema.tables
                WHERE table_schema = DATABASE() AND table_type NOT IN ('VIEW', 'SEQUENCE') AND LEFT(table_name, 12) <> 'recordferry_'""", row -> Identifiers.backquote(row.getString(1)));
    }
}
