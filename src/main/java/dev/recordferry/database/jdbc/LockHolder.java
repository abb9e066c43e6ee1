package dev.recordferry.database.jdbc;

import dev.recordferry.model.Wording;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A session that holds a lock. Servers hide some of these facts about other users' sessions. */
public record LockHolder(
        String session,
        @Nullable String user,
        @Nullable String host,
        @Nullable Instant connectedAt) {

    /** From a row with the session, the user, the host and the seconds since 1970; all but the first may be NULL. */
    public static LockHolder read(ResultSet row) throws SQLException {
        long seconds = row.getLong(4);
        Instant connectedAt = seconds == 0 ? null : Instant.ofEpochSecond(seconds);
        return new LockHolder(row.getString(1), row.getString(2), row.getString(3), connectedAt);
    }

    /**
     * The line that announces a wait.
     *
     * @param contender what is waited for, such as {@code another exporter}
     * @param holders empty if the server does not show them
     */
    public static String waitingFor(String contender, String database, List<?> holders) {
        return "Waiting for " + contender + " in " + database + "."
                + (holders.isEmpty() ? "" : " The lock is held by " + Wording.list(holders) + ".");
    }

    /** Who else takes an importer's lock: an import, a check or a verification under the same name. */
    public static String sameImporter(String name) {
        return "another process of the importer " + name;
    }

    @Override
    public String toString() {
        List<String> known = Stream.of(
                        user == null ? null : "user " + user,
                        host == null ? null : "host " + host,
                        connectedAt == null ? null : "connected since " + Wording.time(connectedAt))
                .filter(Objects::nonNull)
                .toList();
        return "session " + session + (known.isEmpty() ? "" : " (" + String.join(", ", known) + ")");
    }
}
