package dev.recordferry.testing;

import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.jdbc.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/** An H2 database in a file. It is open only while someone is connected, so another process can take its turn. */
final class H2File extends TestDatabase {
    private final Path file;

    H2File(Path file) {
        this.file = file;
        run("SELECT 1");
    }

    @Override
    public String url() {
        return "jdbc:h2:" + file + ";DATABASE_TO_LOWER=TRUE;MAX_COMPACT_TIME=0";
    }

    @Override
    public String user() {
        return "sa";
    }

    @Override
    public String password() {
        return "h2-password";
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), user(), password());
    }

    @Override
    public Map<String, String> readers() {
        try (Sql sql = open()) {
            return sql.list("""
                    SELECT CASE table_schema WHEN 'public' THEN table_name ELSE table_schema || '.' || table_name END,
                           'SELECT CONCAT_WS(''|'', '''', ' || LISTAGG('COALESCE(''='' || CAST(' || QUOTE_IDENT(column_name) || ' AS VARCHAR), ''NULL'')', ', ')
                             WITHIN GROUP (ORDER BY column_name) || ') FROM ' || QUOTE_IDENT(table_schema) || '.' || QUOTE_IDENT(table_name)
                    FROM information_schema.columns
                    WHERE LOWER(table_schema) <> 'information_schema' AND LOWER(table_name) NOT LIKE 'recordferry%'
                    GROUP BY table_schema, table_name""", row -> Map.entry(row.getString(1), row.getString(2))).stream()
                    .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        }
    }

    @Override
    public void close() {}
}
