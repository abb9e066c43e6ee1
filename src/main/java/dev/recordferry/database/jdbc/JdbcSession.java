package dev.recordferry.database.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.database.watchdog.ServerSession;
import dev.recordferry.database.watchdog.Watchdog;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** A session that is asked about in SQL. Each engine knows it by more than its id, which a server uses again. */
public final class JdbcSession implements ServerSession {
    /** The SQLSTATEs of a network's failure, as against a server's refusal. */
    private static final String NO_ANSWER = "08(?!004).*";

    private final WatchedConnection.Opener opener;
    private final Predicate<Sql> working;
    private final Function<Sql, ?> terminate;

    /** The opener makes further connections as the same user, on which the two questions are asked. */
    public JdbcSession(WatchedConnection.Opener opener, Predicate<Sql> working, Function<Sql, ?> terminate) {
        this.opener = opener;
        this.working = working;
        this.terminate = terminate;
    }

    /** A session that cannot be told from others. It is never ended, and counts as working while the server answers. */
    public static ServerSession unidentified(WatchedConnection.Opener opener) {
        return new JdbcSession(opener, sql -> sql.number("SELECT 1") == 1, sql -> true);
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
            T answer = question.apply(Sql.plain(connection));
            connection.setNetworkTimeout(Runnable::run, before);
            return answer;
        } catch (Sql.Failed e) {
            throw e.reason();
        }
    }

    /** The only row, with {@code ""} for NULL. */
    public static List<String> row(Sql sql, String query) {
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
