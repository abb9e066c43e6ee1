package dev.recordferry.backfill.sql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.recordferry.backfill.BackfillStatus;
import dev.recordferry.backfill.cursor.KeysetPosition;
import dev.recordferry.config.BackfillTask;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Digest;
import dev.recordferry.model.FerryException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The row of one task in {@code recordferry_backfill}, in the connection's default schema. */
public final class StateTable {
    public static final String NAME = "recordferry_backfill";
    private static final int FORMAT = 1;
    private static final int MYSQL_DENIED = 1142;

    /**
     * @param definition a digest of what the task did
     * @param place the key of the last row that was committed, as {@link dev.recordferry.backfill.cursor.KeysetPosition} stores it
     */
    public record Saved(
            BackfillStatus.Phase phase,
            String definition,
            String key,
            @Nullable String place,
            long done,
            long total,
            long stillMatching,
            @Nullable String error,
            Instant updatedAt) {}

    private final BackfillConnections session;
    private final Sql sql;
    private final String task;
    private boolean writing;

    public StateTable(BackfillConnections session, String task) {
        this.session = session;
        this.sql = session.writer();
        this.task = task.toLowerCase(Locale.ROOT);
    }

    /** The name that the task is stored and locked under. */
    public String task() {
        return task;
    }

    public static String key(BackfillTask task) {
        return String.join(",", task.key()).toLowerCase(Locale.ROOT);
    }

    /** Another layout of the same SQL, or another speed, is the same task. */
    public static String definition(BackfillTask task) {
        String text = Stream.concat(
                        Stream.of(task.select(), key(task), requireNonNullElse(task.processor(), "")),
                        task.execute().stream())
                .map(part -> StringUtils.stripEnd(StringUtils.normalizeSpace(part), "; "))
                .collect(joining("\n"));
        return Digest.of(text);
    }

    /** Makes the table if it is not there. Returns what to tell the user if it cannot be used. */
    public Optional<String> prepare() {
        String text = session.dialect() == Dialect.H2 ? "VARCHAR" : "TEXT";
        String create = """
                CREATE TABLE %s (task VARCHAR(65) PRIMARY KEY, format INT NOT NULL, phase VARCHAR(16),
                  definition VARCHAR(36), key_columns %2$s, place %2$s, rows_done BIGINT, rows_total BIGINT,
                  still_matching BIGINT, last_error %2$s, updated_at VARCHAR(32))""".formatted(NAME, text)
                + (session.dialect() == Dialect.MYSQL ? " ENGINE=InnoDB CHARACTER SET utf8mb4" : "");
        String probe = "UPDATE " + NAME + " SET format = format WHERE task = ''";
        if (attempt(probe).isEmpty()) {
            return Optional.empty();
        }
        Optional<Sql.Failed> refusal = attempt(create);
        return attempt(probe)
                .map(unusable -> refusal.orElse(unusable).getMessage()
                        + " Have the table made, and SELECT, INSERT and UPDATE on it granted:\n" + create + ";");
    }

    private Optional<Sql.Failed> attempt(String statement) {
        try {
            sql.run(statement);
            sql.commit();
            return Optional.empty();
        } catch (Sql.Failed e) {
            sql.rollback();
            return Optional.of(e);
        }
    }

    /** Empty if the task has not run, or there is no table. */
    public Optional<Saved> read() {
        try {
            return sql.list("SELECT * FROM " + NAME + " WHERE task = ?", this::saved, task).stream()
                    .findFirst();
        } catch (Sql.Failed e) {
            if (e.state().matches("42P01|42S0[234]") || e.reason().getErrorCode() == MYSQL_DENIED) {
                return Optional.empty();
            }
            throw e;
        } finally {
            sql.rollback();
        }
    }

    private Saved saved(ResultSet row) throws SQLException {
        if (row.getInt("format") != FORMAT) {
            throw new FerryException("The state of " + task + " in " + NAME + " has format " + row.getInt("format")
                    + ", and this version reads format " + FORMAT + ". Upgrade RecordFerry.");
        }
        return new Saved(
                BackfillStatus.Phase.valueOf(row.getString("phase")),
                row.getString("definition"),
                row.getString("key_columns"),
                row.getString("place"),
                row.getLong("rows_done"),
                row.getLong("rows_total"),
                row.getLong("still_matching"),
                row.getString("last_error"),
                Instant.parse(row.getString("updated_at")));
    }

    /** Notes that a run has begun. Until this is called, nothing is written. */
    public void begin(BackfillTask what, @Nullable KeysetPosition place, long done, long total) {
        if (!sql.exists("SELECT 1 FROM " + NAME + " WHERE task = ?", task)) {
            sql.run("INSERT INTO " + NAME + " (task, format) VALUES (?, ?)", task, FORMAT);
        }
        writing = true;
        update(
                "phase = 'RUNNING', definition = ?, key_columns = ?, rows_total = ?, still_matching = 0, last_error = NULL",
                definition(what),
                key(what),
                total);
        advance(place, done);
        sql.commit();
    }

    /** In the batch's own transaction, which the caller commits. */
    public void advance(@Nullable KeysetPosition place, long done) {
        update("place = NULLIF(?, ''), rows_done = ?", place == null ? "" : place.json(), done);
    }

    public void expect(long total) {
        update("rows_total = ?", total);
        sql.commit();
    }

    public void enter(BackfillStatus.Phase phase) {
        update("phase = ?", phase.name());
        sql.commit();
    }

    public void finish(long stillMatching) {
        update("rows_total = rows_done, still_matching = ?", stillMatching);
        enter(BackfillStatus.Phase.DONE);
    }

    /** Undoes what is not committed, and notes why the run ended if the database still answers. */
    public void abandon(@Nullable String error) {
        try {
            sql.rollback();
            update("last_error = NULLIF(?, '')", StringUtils.abbreviate(requireNonNullElse(error, ""), 4000));
            enter(error == null ? BackfillStatus.Phase.STOPPED : BackfillStatus.Phase.FAILED);
        } catch (FerryException lost) {
            // A run that holds no lock is listed as stopped.
        }
    }

    private void update(String assignments, Object... values) {
        if (writing) {
            String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
            sql.run(
                    "UPDATE " + NAME + " SET " + assignments + ", updated_at = ? WHERE task = ?",
                    ArrayUtils.addAll(values, now, task));
        }
    }
}
