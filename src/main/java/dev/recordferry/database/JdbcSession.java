package dev.recordferry.database;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.postgresql.PGConnection;

/**
 * A session of PostgreSQL, MySQL or MariaDB. It is known by more than its id, which a server uses again. Behind a pooler it
 * may come to serve another client, so there it is neither judged nor ended, unless it bears a name of our own.
 */
public final class JdbcSession implements ServerSession {
    /** The SQLSTATEs of a network's failure, as against a server's refusal. */
    private static final String NO_ANSWER = "08(?!004).*";

    private final WatchedConnection.Opener opener;
    private final Predicate<Sql> working;
    private final Function<Sql, ?> terminate;

    private JdbcSession(WatchedConnection.Opener opener, Predicate<Sql> working, Function<Sql, ?> terminate) {
        this.opener = opener;
        this.working = working;
        this.terminate = terminate;
    }

    /** Identifies the session of a connection. The opener makes further connections as the same user. */
    public static ServerSession of(Connection connection, WatchedConnection.Opener opener) throws SQLException {
        Sql sql = plain(connection);
        try {
            return switch (connection.getMetaData().getDatabaseProductName()) {
                case "PostgreSQL" -> postgres(sql, opener);
                case "MySQL", "MariaDB" -> mySql(sql, opener);
                case "H2" -> h2(sql, opener);
                default -> unidentified(opener);
            };
        } catch (Sql.Failed e) {
            throw e.reason();
        }
    }

    private static ServerSession unidentified(WatchedConnection.Opener opener) {
        return new JdbcSession(opener, sql -> sql.number("SELECT 1") == 1, sql -> true);
    }

    private static ServerSession postgres(Sql own, WatchedConnection.Opener opener) {
        List<String> facts = row(own, """
                SELECT pid, extract(epoch FROM backend_start), extract(epoch FROM pg_postmaster_start_time()), application_name
                FROM pg_stat_get_activity(pg_backend_pid())""");
        long pid = Long.parseLong(facts.get(0));
        boolean named = facts.get(3).startsWith(PoolMode.SESSION_NAME);
        if (facts.get(1).isEmpty() || !(named || pid == announcedPid(own))) {
            return unidentified(opener);
        }
        String ours = "FROM pg_stat_activity WHERE pid = " + pid + " AND extract(epoch FROM backend_start)::text = "
                + Sql.literal(facts.get(1)) + (named ? " AND application_name = " + Sql.literal(facts.get(3)) : "");
        // A balancer may lead to another server, which cannot tell. One that started since is taken for a restart.
        String otherServer =
                "SELECT FROM extract(epoch FROM pg_postmaster_start_time()) started WHERE started::text <> "
                        + Sql.literal(facts.get(2)) + " AND started < " + facts.get(1);
        return new JdbcSession(
                opener,
                sql -> sql.exists(
                        "SELECT " + ours + " AND wait_event_type IS DISTINCT FROM 'Client' UNION ALL " + otherServer),
                sql -> sql.run("SELECT pg_terminate_backend(pid) " + ours));
    }

    /** The process id that the driver was given at login, or 0. A pooler makes one up. */
    static long announcedPid(Sql sql) {
        return sql.with(open -> open.isWrapperFor(PGConnection.class)
                ? open.unwrap(PGConnection.class).getBackendPID()
                : 0);
    }

    private static ServerSession mySql(Sql own, WatchedConnection.Opener opener) {
        String server = "MD5(CONCAT_WS('/', @@hostname, @@port, @@global.server_id))";
        // The host includes the client's port.
        List<String> facts = row(
                own,
                "SELECT CONNECTION_ID(), " + server
                        + ", (SELECT HEX(host) FROM information_schema.processlist WHERE id = CONNECTION_ID())");
        long id = Long.parseLong(facts.get(0));
        if (facts.get(2).isEmpty() || id != own.with(JdbcSession::announcedThreadId)) {
            return unidentified(opener);
        }
        String sameServer = server + " = " + Sql.literal(facts.get(1));
        String ours = "SELECT 1 FROM information_schema.processlist WHERE id = " + id + " AND HEX(host) = "
                + Sql.literal(facts.get(2)) + " AND " + sameServer;
        return new JdbcSession(
                opener,
                sql -> sql.number("SELECT " + sameServer) == 0 || sql.exists(ours + """
                         AND command <> 'Sleep' AND COALESCE(state, '') NOT IN
                          ('Writing to net', 'Reading from net', 'Sending to client', 'Receiving from client')"""),
                sql -> sql.exists(ours) ? sql.run("KILL CONNECTION " + id) : 0);
    }

    private static long announcedThreadId(Connection connection) throws SQLException {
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

    /** Only an administrator sees other sessions. */
    private static ServerSession h2(Sql own, WatchedConnection.Opener opener) {
        List<String> facts = row(own, """
                SELECT SESSION_ID, SESSION_START, (SELECT IS_ADMIN FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER)
                FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = SESSION_ID()""");
        if (!Boolean.parseBoolean(facts.get(2))) {
            return unidentified(opener);
        }
        String ours = " FROM INFORMATION_SCHEMA.SESSIONS WHERE SESSION_ID = " + facts.get(0)
                + " AND SESSION_START = TIMESTAMP WITH TIME ZONE " + Sql.literal(facts.get(1));
        return new JdbcSession(
                opener,
                sql -> sql.exists(
                        "SELECT 1" + ours + " AND (EXECUTING_STATEMENT IS NOT NULL OR SESSION_STATE <> 'SLEEP')"),
                sql -> sql.texts("SELECT ABORT_SESSION(SESSION_ID)" + ours));
    }

    @Override
    public State state() {
        try {
            return ask(working::test) ? State.WORKING : State.NOT_WORKING;
        } catch (SQLException e) {
            return unanswered(e) ? State.UNREACHABLE : State.WORKING;
        }
    }

    @Override
    public boolean terminate() {
        try {
            ask(terminate);
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    /** MySQL refuses one connection too many with a state of class 08, but also with a code of its own. */
    private static boolean unanswered(SQLException e) {
        String state = requireNonNullElse(e.getSQLState(), "");
        return (state.matches(NO_ANSWER) && e.getErrorCode() <= 0)
                || ExceptionUtils.indexOfType(e, IOException.class) >= 0;
    }

    private <T> T ask(Function<Sql, T> question) throws SQLException {
        try (Connection connection = opener.open()) {
            int before = connection.getNetworkTimeout();
            connection.setNetworkTimeout(
                    Runnable::run, (int) Watchdog.probeTimeout().toMillis());
            T answer = question.apply(plain(connection));
            connection.setNetworkTimeout(Runnable::run, before);
            return answer;
        } catch (Sql.Failed e) {
            throw e.reason();
        }
    }

    private static Sql plain(Connection connection) {
        return new Sql(connection, e -> new Sql.Failed(String.valueOf(e.getMessage()), e));
    }

    /** The only row, with {@code ""} for NULL. */
    private static List<String> row(Sql sql, String query) {
        return sql.list(query, row -> {
                    List<String> values = new ArrayList<>();
                    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                        values.add(requireNonNullElse(row.getString(i), ""));
                    }
                    return values;
                })
                .get(0);
    }
}
