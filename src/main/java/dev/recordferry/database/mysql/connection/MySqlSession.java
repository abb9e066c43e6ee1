package dev.recordferry.database.mysql.connection;

import dev.recordferry.database.jdbc.JdbcSession;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WatchedConnection.Opener;
import dev.recordferry.database.watchdog.ServerSession;
import dev.recordferry.database.watchdog.WatchedSocket;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.lang3.reflect.MethodUtils;

/** Identifies a connection's thread on the server. Behind a proxy that shares threads, it stays unidentified. */
public final class MySqlSession {
    private MySqlSession() {}

    /** Makes a blocked call fail. MariaDB's own {@code abort} would send a KILL, and then wait for that call. */
    public static void abort(Connection connection) throws SQLException, IOException {
        if (connection.isWrapperFor(org.mariadb.jdbc.Connection.class)) {
            WatchedSocket.abortSocketOf(
                    connection.unwrap(org.mariadb.jdbc.Connection.class).getClient());
        } else {
            connection.abort(Runnable::run);
        }
    }

    public static ServerSession of(Sql own, Opener opener) {
        String server = "MD5(CONCAT_WS('/', @@hostname, @@port, @@global.server_id))";
        // The host includes the client's port.
        String host = "(SELECT HEX(host) FROM information_schema.processlist WHERE id = CONNECTION_ID())";
        List<String> info = JdbcSession.row(own, "SELECT CONNECTION_ID(), " + server + ", " + host);
        long id = Long.parseLong(info.get(0));
        if (info.get(2).isEmpty() || id != own.with(MySqlSession::handshakeThreadId)) {
            return JdbcSession.unidentified(opener);
        }
        String sameServer = server + " = " + Sql.literal(info.get(1));
        String ours = "SELECT 1 FROM information_schema.processlist WHERE id = " + id + " AND HEX(host) = "
                + Sql.literal(info.get(2)) + " AND " + sameServer;
        return new JdbcSession(
                opener,
                sql -> sql.number("SELECT " + sameServer) == 0 || sql.exists(ours + """
                         AND command <> 'Sleep' AND COALESCE(state, '') NOT IN
                          ('Writing to net', 'Reading from net', 'Sending to client', 'Receiving from client')"""),
                sql -> sql.exists(ours) ? sql.run("KILL CONNECTION " + id) : 0);
    }

    private static long handshakeThreadId(Connection connection) throws SQLException {
        if (connection.isWrapperFor(org.mariadb.jdbc.Connection.class)) {
            return connection.unwrap(org.mariadb.jdbc.Connection.class).getThreadId();
        }
        try {
            // MySQL's own driver, which may be a plugin.
            return (Long) MethodUtils.invokeMethod(connection.unwrap(Connection.class), "getId");
        } catch (ReflectiveOperationException anotherDriver) {
            return 0;
        }
    }
}
