package dev.recordferry.app;

import dev.recordferry.database.h2.connection.H2Session;
import dev.recordferry.database.jdbc.DriverDataSource;
import dev.recordferry.database.jdbc.WatchedConnection;
import dev.recordferry.database.mysql.connection.MySqlSession;
import dev.recordferry.database.postgres.connection.PostgresSession;
import dev.recordferry.database.watchdog.Watchdog;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Puts the connections of a caller's data source under a {@link Watchdog}, as our own are. */
final class CallersDataSource {
    private CallersDataSource() {}

    static DataSource watched(DataSource source) {
        Watchdog watchdog = new Watchdog("the database");
        return new DriverDataSource(unused -> watch(watchdog, source));
    }

    private static Connection watch(Watchdog watchdog, DataSource source) throws SQLException {
        Connection connection = source.getConnection();
        return switch (connection.getMetaData().getDatabaseProductName()) {
            case "PostgreSQL" ->
                WatchedConnection.byCalls(watchdog, connection, WatchedConnection.Abort.STANDARD)
                        .identify(PostgresSession::of, source::getConnection)
                        .connection();
            case "MySQL", "MariaDB" ->
                WatchedConnection.byCalls(watchdog, connection, MySqlSession::abort)
                        .identify(MySqlSession::of, source::getConnection)
                        .connection();
            case "H2" -> H2Session.watch(watchdog, connection, source::getConnection);
            default -> connection;
        };
    }
}
