package dev.recordferry.testing;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.database.Database;
import dev.recordferry.database.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** A throw-away database, and the user that RecordFerry reaches it as. Tests read it with plain JDBC, never with the product. */
public abstract class TestDatabase implements AutoCloseable {
    /** The URL that goes into the settings. */
    public abstract String url();

    public abstract String user();

    public abstract String password();

    /** A new connection for the test itself, with at least that user's rights. */
    public abstract Connection connect() throws SQLException;

    /** For each table but RecordFerry's own, by its name as SQL, a query that gives each row exactly, as one text. */
    public abstract Map<String, String> readers();

    @Override
    public abstract void close();

    public Sql open() {
        try {
            return Sql.plain(connect());
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** RecordFerry's own access to this database, for a test that calls an engine directly. */
    public Database asProductDatabase(String name) {
        Secret password = password() == null ? null : new Secret(password());
        DatabaseSettings settings = new DatabaseSettings(name, new Secret(url()), user(), password);
        return dev.recordferry.database.Engine.of(settings).open(settings);
    }

    /** Statements parted by semicolons. */
    public void run(String script) {
        try (Sql sql = open()) {
            sql.run(script);
        }
    }

    /** Each row as its values joined by {@code |}. */
    public List<String> rows(String query) {
        try (Sql sql = open()) {
            return sql.list(query, row -> {
                StringJoiner values = new StringJoiner("|");
                for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                    values.add(row.getString(i));
                }
                return values.toString();
            });
        }
    }

    public String value(String query) {
        return rows(query).get(0);
    }

    /** Every table's rows, sorted. */
    public Map<String, List<String>> content() {
        return content(readers());
    }

    Map<String, List<String>> content(Map<String, String> readers) {
        Map<String, List<String>> content = new TreeMap<>();
        try (Sql sql = open()) {
            readers.forEach((table, query) ->
                    content.put(table, sql.texts(query).stream().sorted().toList()));
        }
        return content;
    }
}
