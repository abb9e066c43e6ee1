package dev.recordferry.backfill.sql;

import dev.recordferry.backfill.cursor.Throttle;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.jdbc.PoolerCheck;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.jdbc.WatchedConnection;
import dev.recordferry.database.watchdog.Watchdog;
import dev.recordferry.model.FerryException;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A run's two connections. Closing it hands them back as they were found. */
public final class BackfillConnections implements AutoCloseable {
    private static final Duration TO_NOTICE_A_KILL = Duration.ofSeconds(2);

    private final String database;
    private final Deque<Runnable> undo = new ArrayDeque<>();
    private final Sql writer;
    private final Sql reader;
    private final Dialect dialect;
    private final boolean backslashEscapes;
    private volatile @Nullable Statement reading;

    /** @param database for messages, such as {@code the database shop} */
    public BackfillConnections(DataSource source, String database) {
        this.database = database;
        try {
            writer = connect(source);
            reader = connect(source);
            if (writer.with(one -> reader.with(other -> WatchedConnection.same(one, other)))) {
                throw new SettingsException(
                        "A backfill needs two connections, and this DataSource gives the same one twice.");
            }
            dialect = writer.with(Dialect::of);
            if (dialect == Dialect.POSTGRES) {
                PoolerCheck.requireOwnSession(writer, reader, database);
            }
            limitIdleTransactions();
            backslashEscapes = dialect == Dialect.MYSQL
                    && !writer.texts("SELECT @@sql_mode").get(0).contains("NO_BACKSLASH_ESCAPES");
            for (Sql sql : List.of(writer, reader)) {
                dialect.limitWaits(sql).ifPresent(statement -> undo.push(() -> sql.run(statement)));
            }
            int isolation = reader.with(Connection::getTransactionIsolation);
            undo.push(() -> change(reader, open -> open.setTransactionIsolation(isolation)));
            // A stricter level would keep a snapshot between queries, or lock what is read.
            change(reader, open -> open.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED));
            for (Sql sql : List.of(writer, reader)) {
                change(sql, open -> open.setAutoCommit(false));
                undo.push(() -> change(sql, open -> open.setAutoCommit(true)));
                undo.push(sql::rollback);
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private Sql connect(DataSource source) {
        Sql sql;
        try {
            sql = new Sql(source.getConnection(), this::failed);
        } catch (SQLException e) {
            throw new FerryException(
                    "Cannot connect to " + database + ": "
                            + said(e).replaceAll("(?i)(password=)[^;&\\s]*", "$1...")
                            + ". Check its url, user and password, and that the server is up.",
                    e);
        }
        undo.push(sql::close);
        boolean autoCommit = sql.with(Connection::getAutoCommit);
        undo.push(() -> change(sql, open -> open.setAutoCommit(autoCommit)));
        change(sql, open -> open.setAutoCommit(true));
        return sql;
    }

    /** Has the server free a batch's row locks by itself when no connection of ours gets through. MySQL has no such setting. */
    private void limitIdleTransactions() {
        if (dialect == Dialect.POSTGRES) {
            setIfOff(
                    "idle_in_transaction_session_timeout",
                    "SHOW ",
                    Watchdog.slowReaderTimeout().toMillis());
        } else if (writer.with(open -> open.getMetaData().getDatabaseProductVersion())
                .contains("MariaDB")) {
            setIfOff(
                    "idle_write_transaction_timeout",
                    "SELECT @@",
                    Watchdog.slowReaderTimeout().toSeconds());
        }
    }

    private void setIfOff(String setting, String show, long value) {
        if (writer.texts(show + setting).get(0).equals("0")) {
            writer.run("SET " + setting + " = " + value);
            undo.push(() -> writer.run("SET " + setting + " = 0"));
        }
    }

    public Sql writer() {
        return writer;
    }

    public Sql reader() {
        return reader;
    }

    public Dialect dialect() {
        return dialect;
    }

    public List<NamedParameterSql> parse(String what, String text) {
        return NamedParameterSql.split(what, text, dialect, backslashEscapes);
    }

    /** The one statement in a text. */
    public NamedParameterSql parseQuery(String what, String text) {
        List<NamedParameterSql> all = parse(what, text);
        if (all.size() != 1) {
            throw new SettingsException(what + " must be one query, and holds " + all.size() + ".");
        }
        return all.get(0);
    }

    /** Keeps other runs of the task out until this is closed. */
    public void lock(String task, Throttle pace) {
        Instant last = Instant.now().plus(TO_NOTICE_A_KILL);
        while (!dialect.tryLock(this, task)) {
            if (Instant.now().isAfter(last)) {
                throw new FerryException("Another run of " + task
                        + " is under way, so this one did nothing. `backfill --list` shows how far that is.");
            }
            pace.sleep(Duration.ofMillis(200));
        }
        undo.push(() -> {
            writer.rollback();
            dialect.unlock(this, task);
        });
        writer.rollback();
    }

    /** Notes the query that {@link #cancelReading} would end. */
    public void reading(Statement statement) {
        reading = statement;
    }

    /** From any thread. */
    public void cancelReading() {
        try {
            Statement statement = reading;
            if (statement != null && !statement.isClosed()) {
                statement.cancel();
            }
        } catch (SQLException alreadyOver) {
            // The run stops at its next step.
        }
    }

    /** Lets the reader's snapshot go. On H2 that went with its statement, and the transaction holds the task's lock. */
    public void endReading() {
        reading = null;
        if (dialect != Dialect.H2) {
            reader.rollback();
        }
    }

    public Sql.Failed failed(SQLException e) {
        SocketException lost = ExceptionUtils.throwableOfType(e, SocketException.class);
        if (lost != null) {
            return new Sql.Failed("The connection to " + database + " was lost: " + lost.getMessage() + ".", e);
        }
        return new Sql.Failed(StringUtils.capitalize(database) + " answered: " + said(e) + ".", e);
    }

    /** The server's first line. Those after it repeat the statement or quote the whole row. */
    public static String said(SQLException e) {
        return String.valueOf(e.getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceAll("^(?:ERROR: |FATAL: |\\(conn=\\d+\\) )|; SQL statement:$|\\.$", "");
    }

    @Override
    public void close() {
        while (!undo.isEmpty()) {
            try {
                undo.pop().run();
            } catch (Sql.Failed broken) {
                // A connection that is lost has no settings, locks or transaction left.
            }
        }
    }

    private interface Change {
        void to(Connection connection) throws SQLException;
    }

    private static void change(Sql sql, Change change) {
        sql.with(open -> {
            change.to(open);
            return open;
        });
    }
}
