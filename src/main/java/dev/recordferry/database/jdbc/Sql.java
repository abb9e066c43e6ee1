package dev.recordferry.database.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL on one JDBC connection, and converts its failures. Statements without parameters go to the server as they
 * are written, so that the driver does not interpret a question mark or a brace in a name or in a user's condition.
 */
public final class Sql implements AutoCloseable {
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    public interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    public interface Action {
        void on(Connection connection) throws SQLException;
    }

    public interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    /** A statement failed. The problem's details are the server's message, which may quote a value. */
    public static final class Failed extends FerryException {
        private static final long serialVersionUID = 1L;

        private final SQLException reason;

        public Failed(Problem problem, SQLException reason) {
            super(problem, reason);
            this.reason = reason;
        }

        public SQLException reason() {
            return reason;
        }

        /** The SQLSTATE, or {@code ""}. */
        public String state() {
            return requireNonNullElse(reason.getSQLState(), "");
        }
    }

    private final ConnectionState state;
    private final String where;

    /** @param explain converts every failure on this connection to the exception that is thrown */
    public Sql(Connection connection, Function<SQLException, ? extends FerryException> explain) {
        this(new ConnectionState(connection, explain, UnaryOperator.identity(), null), "");
    }

    /** @param beforeStreaming a statement that sets {@link dev.recordferry.database.watchdog.Watchdog#slowReaderTimeout} */
    public Sql(
            WatchedConnection watched,
            Function<SQLException, ? extends FerryException> explain,
            String beforeStreaming) {
        this(new ConnectionState(watched.connection(), explain, watched::explain, beforeStreaming), "");
    }

    private Sql(ConnectionState state, String where) {
        this.state = state;
        this.where = where;
    }

    /** For a caller that handles failures itself: they name no database. */
    public static Sql plain(Connection connection) {
        return new Sql(
                connection,
                e -> new Failed(
                        Problem.of("The database refused a statement")
                                .details(String.valueOf(e.getMessage()))
                                .remedy(StatementFailure.of(e).reason(e)),
                        e));
    }

    /** A view of the same connection whose failures name this table. */
    public Sql about(TableName table) {
        return about("the table " + table);
    }

    /** A view of the same connection whose failures name this object, such as {@code the sequence order_numbers}. */
    public Sql about(String object) {
        return new Sql(state, "for " + object);
    }

    /** A name in standard SQL's quotes. */
    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quote(TableName name) {
        return quote(name.schema()) + "." + quote(name.name());
    }

    /** Quoted names, separated by commas. */
    public static String quote(Collection<String> names) {
        return join(names, Sql::quote);
    }

    /** The SQL for each item, separated by commas. */
    public static <T> String join(Collection<T> items, Function<T, String> sql) {
        return items.stream().map(sql).collect(joining(", "));
    }

    public static String join(int count, IntFunction<String> sql) {
        return IntStream.range(0, count).mapToObj(sql).collect(joining(", "));
    }

    /** The condition for each index below {@code count}, joined by AND. */
    public static String allOf(int count, IntFunction<String> condition) {
        return IntStream.range(0, count).mapToObj(condition).collect(joining(" AND "));
    }

    /** A string literal of standard SQL. */
    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    /** The text of each column of the current row, from this one on. */
    public static List<@Nullable String> values(ResultSet row, int from) throws SQLException {
        List<@Nullable String> values = new ArrayList<>();
        for (int i = from; i <= row.getMetaData().getColumnCount(); i++) {
            values.add(row.getString(i));
        }
        return values;
    }

    public <T> T with(Work<T> work) {
        return where.isEmpty() ? state.use(work) : FerryException.concerning(where, () -> state.use(work));
    }

    public void perform(Action action) {
        with(open -> {
            action.on(open);
            return open;
        });
    }

    /** Runs the steps that initialize a new connection, and closes it if they fail. */
    public <T> T closeOnFailure(Supplier<T> setUp) {
        try {
            return setUp.get();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** The real cause of a failure caught outside {@link #with}: the watchdog's, if it aborted the connection. */
    public SQLException cause(SQLException e) {
        return state.cause(e);
    }

    /** Must precede a query whose result is fetched after {@link #with} has returned, at the reader's own pace. */
    public void beginStreaming() {
        String statement = state.takeBeforeStreaming();
        if (statement != null) {
            run(statement);
        }
        state.beginUse();
    }

    /** Call it when the result has been read to its end. */
    public void endStreaming() {
        state.endUse();
    }

    /** Pings the server, from any thread, unless the connection is in use. */
    public void pingIfIdle() {
        state.pingIfIdle();
    }

    /** Runs a statement, and returns how many rows it wrote. */
    public long run(String sql, Object... parameters) {
        return execute(sql, parameters, statement -> Math.max(0, statement.getLargeUpdateCount()));
    }

    public void forEach(String sql, RowReader reader, Object... parameters) {
        execute(sql, parameters, statement -> {
            try (ResultSet result = statement.getResultSet()) {
                while (result.next()) {
                    reader.read(result);
                }
            }
            return statement;
        });
    }

    public <T> List<T> list(String sql, RowMapper<T> mapper, Object... parameters) {
        List<T> rows = new ArrayList<>();
        forEach(sql, row -> rows.add(mapper.map(row)), parameters);
        return rows;
    }

    public <T> Optional<T> first(String sql, RowMapper<T> mapper, Object... parameters) {
        return list(sql, mapper, parameters).stream().findFirst();
    }

    /** The first column of every row, as text. */
    public List<String> texts(String sql, Object... parameters) {
        return list(sql, row -> row.getString(1), parameters);
    }

    /** The first column of the first row, which must be there. */
    public String text(String sql, Object... parameters) {
        return texts(sql, parameters).get(0);
    }

    /** As {@link #text}, for a number. */
    public long number(String sql, Object... parameters) {
        return list(sql, row -> row.getLong(1), parameters).get(0);
    }

    /** Whether a query has any row. */
    public boolean exists(String query, Object... parameters) {
        return list("SELECT EXISTS (" + query + ")", row -> row.getBoolean(1), parameters)
                .get(0);
    }

    /** Does some work; if one of its statements fails, rolls the work back and leaves the transaction usable. */
    public Optional<Failed> tryWithSavepoint(Runnable work) {
        Savepoint start = with(Connection::setSavepoint);
        try {
            work.run();
            perform(open -> open.releaseSavepoint(start));
            return Optional.empty();
        } catch (Failed failed) {
            try {
                state.connection().rollback(start);
                state.connection().releaseSavepoint(start);
            } catch (SQLException lost) {
                throw failed;
            }
            return Optional.of(failed);
        }
    }

    /** Runs one statement as with {@link #tryWithSavepoint}. */
    public Optional<Failed> tryStatement(String statement) {
        return tryWithSavepoint(() -> run(statement));
    }

    /** Runs one statement in auto-commit mode, and returns its failure, unless the connection was lost. */
    public Optional<Failed> tryInAutoCommit(String statement) {
        try {
            run(statement);
            return Optional.empty();
        } catch (Failed failed) {
            if (with(Connection::isClosed)) {
                throw failed;
            }
            return Optional.of(failed);
        }
    }

    public void commit() {
        perform(Connection::commit);
    }

    public void rollback() {
        perform(Connection::rollback);
    }

    @Override
    public void close() {
        try {
            state.connection().close();
        } catch (SQLException alreadyBroken) {
            // The server drops what a broken connection had not committed.
        }
    }

    private interface ResultReader<T> {
        T of(Statement executed) throws SQLException;
    }

    private <T> T execute(String sql, Object[] parameters, ResultReader<T> reader) {
        return with(open -> {
            if (parameters.length == 0) {
                try (Statement statement = open.createStatement()) {
                    statement.setEscapeProcessing(false);
                    statement.execute(sql);
                    return reader.of(statement);
                }
            }
            try (PreparedStatement statement = open.prepareStatement(sql)) {
                for (int i = 0; i < parameters.length; i++) {
                    statement.setObject(i + 1, parameters[i]);
                }
                statement.execute();
                return reader.of(statement);
            }
        });
    }
}
