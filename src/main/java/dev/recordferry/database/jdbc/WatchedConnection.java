package dev.recordferry.database.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.database.watchdog.ServerSession;
import dev.recordferry.database.watchdog.Watchdog;
import dev.recordferry.database.watchdog.WatchedSocket;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC connection under a {@link Watchdog}. If the driver uses a {@link WatchedSocket}, that is watched. Otherwise,
 * as with a caller's pool, each JDBC call is.
 */
public record WatchedConnection(Connection connection, Watchdog.Watch watch) {
    /** The value for a driver's option {@code socketFactory}. */
    public static final String SOCKET_FACTORY = WatchedSocket.Factory.class.getName();

    public interface Opener {
        Connection open() throws SQLException;
    }

    /** Makes the calls that are blocked on a connection fail. */
    public interface Abort {
        Abort STANDARD = connection -> connection.abort(Runnable::run);

        void apply(Connection connection) throws SQLException, IOException;
    }

    /** Identifies a connection's session on the server. */
    public interface Identify {
        ServerSession of(Sql sql, Opener opener);
    }

    /** Opens a connection. The opener is also used for the connections that probe it. */
    public static WatchedConnection open(Watchdog watchdog, Opener opener, Identify identify, Abort abort)
            throws SQLException {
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
                : byCalls(watchdog, connection, abort);
        return watched.identify(identify, opener);
    }

    /** Registers the connection's session with the watchdog. It closes the connection if that fails. */
    public WatchedConnection identify(Identify identify, Opener opener) throws SQLException {
        try {
            watch.session(identify.of(Sql.plain(connection), opener));
            // So that the query leaves no transaction open.
            if (!connection.getAutoCommit()) {
                connection.commit();
            }
            return this;
        } catch (Sql.Failed e) {
            connection.close();
            throw explain(e.reason());
        }
    }

    public static WatchedConnection byCalls(Watchdog watchdog, Connection connection, Abort abort) {
        Watchdog.Watch watch = watchdog.watch(() -> {
            try {
                abort.apply(connection);
            } catch (SQLException e) {
                throw new IOException(e);
            }
        });
        return new WatchedConnection((Connection) proxy(Connection.class, connection, watch), watch);
    }

    /** Gives the watchdog's reason, if the watchdog caused this failure. */
    public SQLException explain(SQLException e) {
        return explain(e, watch);
    }

    private static SQLException explain(SQLException e, Watchdog.Watch watch) {
        String failure = watch.failure();
        return failure == null ? e : new SQLException(failure, "08006", e);
    }

    /** Whether the two are one connection, watched or not. */
    public static boolean same(Connection one, Connection other) {
        return target(one).equals(target(other));
    }

    private static Object target(Object watched) {
        return Proxy.isProxyClass(watched.getClass())
                        && Proxy.getInvocationHandler(watched) instanceof WatchedCalls calls
                ? calls.target()
                : watched;
    }

    private static Object proxy(Class<?> type, Object target, Watchdog.Watch watch) {
        return Proxy.newProxyInstance(
                WatchedConnection.class.getClassLoader(), new Class<?>[] {type}, new WatchedCalls(target, watch));
    }

    private record WatchedCalls(Object target, Watchdog.Watch watch) implements InvocationHandler {
        @Override
        public @Nullable Object invoke(Object self, Method method, Object @Nullable [] arguments) throws Throwable {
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
                if (target instanceof Connection && Set.of("close", "abort").contains(method.getName())) {
                    watch.stop();
                }
            }
        }
    }
}
