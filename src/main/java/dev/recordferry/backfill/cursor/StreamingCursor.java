package dev.recordferry.backfill.cursor;

import static java.util.Objects.requireNonNull;

import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.backfill.sql.BoundQuery;
import dev.recordferry.backfill.sql.Dialect;
import dev.recordferry.backfill.sql.JdbcProxies;
import dev.recordferry.backfill.sql.SelectedColumn;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import javax.sql.DataSource;
import org.apache.camel.Exchange;
import org.apache.camel.component.jdbc.JdbcPrepareStatementStrategy;
import org.jspecify.annotations.Nullable;

/**
 * What camel-jdbc reads the selection with. It lends the reader's connection, leaves the SQL as it is, makes the result
 * stream and give exact values, and counts the rows, so that a route cannot pass a part of them off as all.
 */
public final class StreamingCursor implements JdbcPrepareStatementStrategy {
    private static final int FIRST_FETCH = 8;
    private static final int MOST_FETCH = 1000;
    private static final long FETCH_BYTES = 4 << 20;

    private @Nullable Opening opening;

    /** One run of the query. */
    public static final class Opening implements AutoCloseable {
        private final BackfillConnections session;
        private final List<SelectedColumn> fields;
        private final BoundQuery query;
        private final int mostRows;
        private @Nullable PreparedStatement statement;
        private boolean fetchesInGroups;
        private long fetched;
        private long rowBytes;
        private long widestRow;
        private boolean ended;

        /** @param mostRows 0 for all */
        Opening(BackfillConnections session, List<SelectedColumn> fields, BoundQuery query, int mostRows) {
            this.session = session;
            this.fields = fields;
            this.query = query;
            this.mostRows = mostRows;
        }

        List<SelectedColumn> fields() {
            return fields;
        }

        /** Whether the database has no more rows, and gave just so many. */
        boolean endedAfter(long rows) {
            return ended && fetched == rows;
        }

        private Connection connection() {
            return session.reader()
                    .with(real -> JdbcProxies.of(Connection.class, call -> switch (call.name()) {
                        case "close", "commit", "rollback", "setAutoCommit" -> null;
                        case "prepareStatement" -> prepare(real);
                        default -> call.on(real);
                    }));
        }

        private PreparedStatement prepare(Connection connection) throws SQLException {
            PreparedStatement real = connection.prepareStatement(query.sql());
            statement = real;
            session.reading(real);
            // MySQL's own driver streams only when asked in this way.
            fetchesInGroups = !connection.getMetaData().getDriverName().startsWith("MySQL");
            real.setMaxRows(mostRows);
            real.setFetchSize(!fetchesInGroups ? Integer.MIN_VALUE : session.dialect() == Dialect.H2 ? 0 : FIRST_FETCH);
            return JdbcProxies.of(PreparedStatement.class, call -> switch (call.name()) {
                case "setMaxRows", "setLargeMaxRows" -> null;
                case "getResultSet" -> exact(real.getResultSet());
                default -> call.on(real);
            });
        }

        private ResultSet exact(ResultSet real) {
            return JdbcProxies.of(ResultSet.class, call -> switch (call.name()) {
                case "next" -> next(real);
                case "getMetaData" -> untyped(real.getMetaData());
                case "getObject" -> {
                    int at = (Integer) requireNonNull(call.first());
                    Object value = fields.get(at - 1).read(real, at);
                    rowBytes += CursorBatches.bytes(value);
                    yield value;
                }
                default -> call.on(real);
            });
        }

        /** Camel would hand on a handle for a CLOB or a BLOB, which is of no use once the cursor is closed. */
        private static ResultSetMetaData untyped(ResultSetMetaData real) {
            return JdbcProxies.of(
                    ResultSetMetaData.class, call -> call.name().equals("getColumnType") ? Types.OTHER : call.on(real));
        }

        private boolean next(ResultSet rows) throws SQLException {
            if (rowBytes > widestRow && fetchesInGroups && session.dialect() != Dialect.H2) {
                widestRow = rowBytes;
                rows.setFetchSize((int) Math.max(1, Math.min(MOST_FETCH, FETCH_BYTES / widestRow)));
            }
            rowBytes = 0;
            ended = !rows.next();
            fetched += ended ? 0 : 1;
            return !ended;
        }

        @Override
        public void close() {
            session.reader().with(open -> {
                if (statement != null) {
                    statement.close();
                }
                return open;
            });
            session.endReading();
        }
    }

    /** Returns the SQL for the route to send. */
    public String expect(Opening next) {
        opening = next;
        return next.query.sql();
    }

    public DataSource dataSource() {
        return JdbcProxies.of(DataSource.class, call -> {
            if (!call.name().equals("getConnection")) {
                throw new SQLException("A backfill's cursor only lends its connection.");
            }
            return requireNonNull(opening).connection();
        });
    }

    @Override
    public String prepareQuery(String query, boolean allowNamedParameters) {
        if (!query.equals(requireNonNull(opening).query.sql())) {
            throw CursorBatches.edited("changed the query");
        }
        return query;
    }

    @Override
    public Iterator<?> createPopulateIterator(
            String query, String prepared, int marks, Exchange exchange, Object body) {
        return Collections.emptyIterator();
    }

    @Override
    public void populateStatement(PreparedStatement statement, Iterator<?> unused, int marks) throws SQLException {
        requireNonNull(opening).query.bind(statement);
    }
}
