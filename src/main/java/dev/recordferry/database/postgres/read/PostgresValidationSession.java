package dev.recordferry.database.postgres.read;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.ddl.TableDdl;
import dev.recordferry.database.sample.ValueValidator;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Validates values in a session that rolls back to a savepoint after each failure. The server logs the text of a
 * statement that fails, so values are sent separately, in a setting.
 */
public final class PostgresValidationSession implements ValueValidator.Session {
    /** SQL for what {@link #send} was last given. */
    public static final String SENT = "current_setting('recordferry.values')::json";

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Sql sql;

    /** Parallel workers would give rows in another order each time. */
    public PostgresValidationSession(Sql sql, Duration timeLimit) {
        this.sql = sql;
        sql.run("SET statement_timeout = " + timeLimit.toMillis()
                + "; SET max_parallel_workers_per_gather = 0; SAVEPOINT sampling");
    }

    public void send(Object values) {
        String json = JSON.valueToTree(values).toString();
        sql.texts("SELECT set_config('recordferry.values', ?, true) IS NULL", json);
    }

    public void recover() {
        sql.run("ROLLBACK TO sampling");
    }

    /** Unlike a cast, {@code json_to_recordset} refuses a value that is too long. But it takes JSON text as a string. */
    @Override
    public Optional<String> select(List<Column> columns, List<List<@Nullable String>> rows, int number) {
        String fields = Sql.join(columns.size(), i -> typed("c" + i, columns.get(i)));
        String types = Sql.join(
                columns.size(), i -> "c" + i + " " + sentAs(columns.get(i).type()));
        return rows.stream().anyMatch(row -> String.valueOf(row.get(0)).indexOf(0) >= 0)
                ? Optional.empty()
                : Optional.of("SELECT %s FROM json_to_recordset(current_setting('recordferry.rows%s')::json) r (%s)"
                        .formatted(fields, number, types));
    }

    /** A cast would silently truncate text that is too long. */
    @Override
    public String generate(Column column) {
        String type = column.type().sql().replaceFirst("^character( varying)?\\(\\d+\\)$", "text");
        return "CAST((" + column.generated() + ") AS " + type + ")" + TableDdl.collation(column);
    }

    @Override
    public List<Long> count(String query, Map<Integer, List<List<@Nullable String>>> rows) {
        ObjectNode settings = JSON.createObjectNode();
        rows.forEach((number, values) -> {
            ArrayNode array = settings.putArray("recordferry.rows" + number);
            for (List<@Nullable String> row : values) {
                ObjectNode object = array.addObject();
                IntStream.range(0, row.size()).forEach(i -> object.put("c" + i, row.get(i)));
            }
        });
        sql.texts("SELECT count(set_config(key, value::text, true)) FROM json_each(?::json)", settings.toString());
        return sql.with(connection -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                return ValueValidator.numbers(statement.executeQuery(query));
            } catch (SQLException e) {
                if (connection.isClosed() || String.valueOf(e.getSQLState()).startsWith("40")) {
                    throw e;
                }
                recover();
                throw new ValueValidator.QueryFailed(
                        !String.valueOf(e.getSQLState()).matches("(42|25|0A|3F).*"));
            }
        });
    }

    private static String sentAs(DataType type) {
        return type.holds(DataType.Kind.JSON) || type.holds(DataType.Kind.JSONB) ? "text" : type.sql();
    }

    private static String typed(String value, Column column) {
        String cast = "CAST(" + value + " AS " + column.type().sql() + ")";
        return cast + TableDdl.collation(column) + " AS " + Sql.quote(column.name());
    }
}
