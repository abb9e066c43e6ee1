package dev.recordferry.database.write;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.jdbc.Sql;
import java.util.List;
import java.util.Optional;

/** The table of runs of every SQL engine. Its connection must not be in auto-commit mode. */
public final class SqlRunTable implements Ledger.RunTable {
    /** Where an engine keeps the table. It uses the same connection. */
    public interface Location {
        /** The qualifier of its name, such as a schema and a dot; absent if it does not exist or cannot be read. */
        Optional<String> find();

        /** Creates it with {@link SqlRunTable#definition}, and returns what {@link #find} now would. */
        String create();

        /** As {@link Ledger.RunTable#requireCreatable}. */
        default void requireCreatable() {}

        /** As {@link Ledger.RunTable#needsRecovery}. */
        default boolean needsRecovery(String importer) {
            return false;
        }

        /** An engine may let the commit return before it is on disk, since no import depends on it. */
        default void beforeCommit() {}

        /** The quoted names of all tables but RecordFerry's, the server's and its extensions'. */
        List<String> userTables();
    }

    private final Sql sql;
    private final String importer;
    private final Location location;
    private final Runnable afterClosing;
    private Optional<String> qualifier = Optional.empty();

    public SqlRunTable(Sql sql, String importer, Location location) {
        this(sql, importer, location, () -> {});
    }

    public SqlRunTable(Sql sql, String importer, Location location, Runnable afterClosing) {
        this.afterClosing = afterClosing;
        this.sql = sql.about("the table " + NAME);
        this.importer = importer;
        this.location = location;
    }

    /** The key has a name, since a generated one could be the name that a concurrent import has just chosen. */
    public static String definition(String qualifier, String longText) {
        return """
                CREATE TABLE IF NOT EXISTS %s (
                  importer varchar(200) NOT NULL, kind varchar(20) NOT NULL, began varchar(40) NOT NULL,
                  content %s NOT NULL, CONSTRAINT %s_pkey PRIMARY KEY (importer, kind, began))""".formatted(qualifier + NAME, longText, NAME);
    }

    private Optional<String> find() {
        qualifier = qualifier.or(location::find);
        return qualifier;
    }

    @Override
    public List<Item> read(List<String> kinds) {
        String query = "SELECT kind, began, content FROM %s WHERE importer = ? AND kind IN (%s)";
        return find().map(found -> sql.list(
                        query.formatted(found + NAME, Sql.join(kinds, Sql::literal)),
                        row -> new Item(new Key(row.getString(1), row.getString(2)), row.getString(3)),
                        importer))
                .orElse(List.of());
    }

    @Override
    public void write(List<Key> removed, List<Item> written) {
        String table = find().orElseGet(location::create) + NAME;
        removed.forEach(key -> delete(table, key));
        for (Item item : written) {
            Key key = item.key();
            delete(table, key);
            sql.run("INSERT INTO " + table + " VALUES (?, ?, ?, ?)", importer, key.kind(), key.began(), item.content());
        }
        location.beforeCommit();
        sql.commit();
    }

    private void delete(String table, Key key) {
        String delete = "DELETE FROM " + table + " WHERE importer = ? AND kind = ? AND began = ?";
        sql.run(delete, importer, key.kind(), key.began());
    }

    @Override
    public void requireCreatable() {
        location.requireCreatable();
    }

    @Override
    public boolean needsRecovery() {
        return location.needsRecovery(importer);
    }

    @Override
    public UserData userData() {
        List<String> tables = location.userTables();
        try {
            if (tables.stream().anyMatch(table -> sql.exists("SELECT 1 FROM " + table))) {
                return UserData.ROWS;
            }
        } catch (Sql.Failed unreadable) {
            sql.rollback();
            return UserData.ROWS;
        }
        return tables.isEmpty() ? UserData.NO_TABLES : UserData.EMPTY_TABLES;
    }

    @Override
    public void close() {
        sql.close();
        afterClosing.run();
    }
}
