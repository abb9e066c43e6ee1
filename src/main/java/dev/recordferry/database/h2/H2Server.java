package dev.recordferry.database.h2;

import dev.recordferry.database.Watchdog;
import dev.recordferry.database.WatchedConnection;
import dev.recordferry.model.Parallel;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.h2.engine.SessionRemote;
import org.h2.jdbc.JdbcConnection;
import org.h2.value.Transfer;

/** Puts connections to an H2 server under a {@link Watchdog}. H2's driver has no login timeout, and cannot abort. */
final class H2Server {
    private H2Server() {}

    /** A connection to a file is returned as the opener gives it. */
    static Connection connect(String database, String url, WatchedConnection.Opener opener) throws SQLException {
        WatchedConnection.Opener bounded = url.matches("(?is)jdbc:h2:(?:tcp|ssl):.*") ? () -> logIn(opener) : opener;
        Connection connection = bounded.open();
        if (!(connection.unwrap(JdbcConnection.class).getSession() instanceof SessionRemote remote)) {
            return connection;
        }
        WatchedConnection watched =
                WatchedConnection.byCalls(new Watchdog(database), connection, () -> closeSockets(remote));
        return watched.identify(bounded).connection();
    }

    private static Connection logIn(WatchedConnection.Opener opener) throws SQLException {
        FutureTask<Connection> login = new FutureTask<>(opener::open);
        Parallel.inBackground(login);
        try {
            return login.get(Watchdog.loginTimeout().toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new SQLException("The server did not answer in time.", "08001", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The login was interrupted.", "08001", e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof SQLException refusal ? refusal : new SQLException(e.getCause());
        }
    }

    private static void closeSockets(SessionRemote session) throws IOException {
        try {
            if (FieldUtils.readField(session, "transferList", true) instanceof List<?> transfers) {
                List.copyOf(transfers).forEach(transfer -> IOUtils.closeQuietly(((Transfer) transfer).getSocket()));
            }
        } catch (IllegalAccessException e) {
            throw new IOException(e);
        }
    }
}
