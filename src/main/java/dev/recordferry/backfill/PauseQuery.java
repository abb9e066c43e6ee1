package dev.recordferry.backfill;

import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.backfill.BoundQuery;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A task's {@code pauseWhile}. It runs on the writer's connection, between transactions. */
final class PauseQuery {
    private final BackfillConnections connections;
    private final @Nullable BoundQuery query;

    PauseQuery(BackfillConnections connections, @Nullable String text) {
        this.connections = connections;
        this.query = text == null
                ? null
                : new BoundQuery()
                        .add(connections.parseQuery("pauseWhile", text).plain());
    }

    boolean isTrue() {
        if (query == null) {
            return false;
        }
        try {
            boolean paused = connections
                    .firstRow(connections.writer(), query, row -> toBoolean(row.getObject(1)))
                    .orElse(false);
            connections.writer().rollback();
            return paused;
        } catch (Sql.Failed e) {
            throw new FerryException(
                    Problem.of("Cannot run pauseWhile").details(e.problem().details()), e);
        }
    }

    private static boolean toBoolean(@Nullable Object answer) {
        if (answer instanceof Number number) {
            return number.doubleValue() != 0;
        }
        if (answer == null || answer instanceof Boolean) {
            return Objects.equals(answer, true);
        }
        throw new SettingsException(
                "pauseWhile must give true or false, or a number",
                "Compare its value with a limit, as in SELECT lag > 5.");
    }
}
