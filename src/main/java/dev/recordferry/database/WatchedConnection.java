package dev.recordferry.database;

import static java.util.Objects.requireNonNullElse;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.IOUtils;

/**
 * A JDBC connection under a {@link Watchdog}. Where the driver took a {@link WatchedSocket}, that is watched. Otherwise, as
 * with a caller's pool, each JDBC call is.
 */
public record WatchedConnection(Connection connection, Watchdog.Watch watch) {
    /** The value for a driver's option {@code socketFactory}. */
    public static final String SOCKET_FACTORY = WatchedSocket.Factory.class.getName();

    public interface Opener {
        Connection open() throws SQLException;
    }

    /** Opens a connection to PostgreSQL, MySQL or MariaDB. The opener also makes those that ask about it. */
    public static WatchedConnection open(Watchdog watchdog, Opener opener) throws SQLException {
        List<WatchedSocket> sockets = new CopyOnWriteArrayList<>();
        Connection connection;
        WatchedSocket.OPENED.set(sockets);
        try {
            connection = opener.open();
        } catch (SQLException e) {
            // A login that timed out is still blocked on its socket.
            sockets.forEach(IOUtils::closeQuietly);
            throw e;
        } finally {
            WatchedSocket.OPENED.remove();
        }
        sockets.removeIf(WatchedSocket::isClosed);
        WatchedConnection watched = sockets.size() == 1
                ? new WatchedConnection(connection, sockets.get(0).watchBy(watchdog))
                : byCalls(watchdog, connection);
        return watched.identify(opener);
    }

    /** Tells the watchdog which session this is, or closes the connection. */
    public WatchedConnection identify(Opener opener) throws SQLException {
        try {
            watch.session(JdbcSession.of(connection, opener));
            return this;
        } catch (SQLException e) {
            connection.close();
            throw explain(e);
        }
    }

    public static WatchedConnection byCalls(Watchdog watchdog, Connection connection) {
        return byCalls(watchdog, connection, () -> {
            try {
                // MariaDB's driver would send a KILL of its own, and then wait for the blocked call.
                if (connection.isWrapperFor(org.mariadb.jdbc.Connection.class)) {
                    WatchedSocket.abortSocketOf(
                            connection.unwrap(org.mariadb.jdbc.Connection.class).getClient());
                } else {
                    connection.abort(Runnable::run);
                }
            } catch (SQLException e) {
                throw new IOException(e);
            }
        });
    }

    /** For a driver that has no working {@link Connection#abort}. */
    public static WatchedConnection byCalls(Watchdog watchdog, Connection connection, Closeable abort) {
        Watchdog.Watch watch = watchdog.watch(abort);
        return new WatchedConnection((Connection) proxy(Connection.class, connection, watch), watch);
    }

    /** Says why, if the watchdog caused this failure. */
    public SQLException explain(SQLException e) {
        return explain(e, watch);
    }

    private static SQLException explain(SQLException e, Watchdog.Watch watch) {
        String failure = watch.failure();
        return failure == null ? e : new SQLException(failure, "08006", e);
    }

    private static Object proxy(Class<?> type, Object target, Watchdog.Watch watch) {
        return Proxy.newProxyInstance(
                WatchedConnection.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    watch.beginWait();
                    try {
                        Object result = method.invoke(target, arguments);
                        Class<?> returned = method.getReturnType();
                        boolean blocks = returned == ResultSet.class
                                || returned == DatabaseMetaData.class
                                || Statement.class.isAssignableFrom(returned);
                        return blocks && result != null ? proxy(returned, result, watch) : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause() instanceof SQLException cause
                                ? explain(cause, watch)
                                : requireNonNullElse(e.getCause(), e);
                    } finally {
                        watch.endWait();
                        if (type == Connection.class && method.getName().matches("close|abort")) {
                            watch.stop();
                        }
                    }
                });
    }
}
