package dev.recordferry.database.write;

import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.jdbc.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The ledger of every SQL engine. */
public class SqlLedger implements Ledger {
    public static final String LEDGER = "recordferry_ledger";
    private static final String FAILURE = "recordferry_failure";

    /** Where an engine keeps the two tables. */
    public interface Tables {
        /** The qualifier of their names, such as a schema and a dot; absent if they do not exist. */
        Optional<String> find();

        /** Creates them with {@link SqlLedger#definitions}, and returns what {@link #find} now would. */
        String create();
    }

    private final Sql sql;
    private final String importer;
    private final Tables tables;

    public SqlLedger(Sql sql, String importer, Tables tables) {
        this.sql = sql.about("the ledger");
        this.importer = importer;
        this.tables = tables;
    }

    /** The statements that create both tables. Times are ISO 8601 text, which means the same on every engine. */
    public static List<String> definitions(String qualifier, String longText) {
        String failure = """
                CREATE TABLE IF NOT EXISTS %s (
                  importer varchar(200) PRIMARY KEY, failed_at varchar(40) NOT NULL, message %s NOT NULL)""";
        String ledger = """
                CREATE TABLE IF NOT EXISTS %s (
                  importer varchar(200) PRIMARY KEY, stream varchar(40) NOT NULL, run bigint NOT NULL,
                  imported_at varchar(40) NOT NULL, details %s NOT NULL)""";
        return List.of(
                failure.formatted(qualifier + FAILURE, longText), ledger.formatted(qualifier + LEDGER, longText));
    }

    @Override
    public Contents read() {
        return tables.find()
                .map(qualifier -> new Contents(readEntry(qualifier), readFailure(qualifier)))
                .orElse(new Contents(Optional.empty(), Optional.empty()));
    }

    private Optional<Entry> readEntry(String qualifier) {
        return sql.first(
                "SELECT stream, run, imported_at, details FROM " + qualifier + LEDGER + " WHERE importer = ?",
                row -> new Entry(row.getString(1), row.getLong(2), Instant.parse(row.getString(3)), row.getString(4)),
                importer);
    }

    private Optional<Failure> readFailure(String qualifier) {
        return sql.first(
                "SELECT failed_at, message FROM " + qualifier + FAILURE + " WHERE importer = ?",
                row -> new Failure(Instant.parse(row.getString(1)), row.getString(2)),
                importer);
    }

    @Override
    public Map<String, String> others() {
        return tables.find().stream()
                .map(qualifier -> "SELECT importer, details FROM " + qualifier + LEDGER + " WHERE importer <> ?")
                .flatMap(query ->
                        sql.list(query, row -> Map.entry(row.getString(1), row.getString(2)), importer).stream())
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public String renameStatement(String other) {
        return "UPDATE %s SET importer = %s WHERE importer = %s;"
                .formatted(tables.find().orElse("") + LEDGER, Sql.literal(importer), Sql.literal(other));
    }

    @Override
    public String deleteStatement(String other) {
        return "DELETE FROM %s WHERE importer = %s;".formatted(tables.find().orElse("") + LEDGER, Sql.literal(other));
    }

    @Override
    public void write(Entry entry) {
        String qualifier = tables.find().orElseGet(tables::create);
        deleteOwnRow(qualifier + FAILURE);
        deleteOwnRow(qualifier + LEDGER);
        String insert = "INSERT INTO " + qualifier + LEDGER + " VALUES (?, ?, ?, ?, ?)";
        String importedAt = entry.importedAt().toString();
        sql.run(insert, importer, entry.stream(), entry.run(), importedAt, entry.details());
    }

    @Override
    public void write(Failure failure) {
        String qualifier = tables.find().orElseGet(tables::create);
        deleteOwnRow(qualifier + FAILURE);
        String failedAt = failure.at().toString();
        sql.run("INSERT INTO " + qualifier + FAILURE + " VALUES (?, ?, ?)", importer, failedAt, failure.message());
    }

    @Override
    public void clearFailure() {
        tables.find().ifPresent(qualifier -> deleteOwnRow(qualifier + FAILURE));
    }

    private void deleteOwnRow(String table) {
        sql.run("DELETE FROM " + table + " WHERE importer = ?", importer);
    }
}
