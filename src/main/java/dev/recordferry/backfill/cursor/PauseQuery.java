package dev.recordferry.backfill.cursor;

import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.backfill.sql.BoundQuery;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A task's {@code pauseWhile}. It is asked on the writer's connection, between transactions. */
public final class PauseQuery {
    private final BackfillConnections session;
    private final @Nullable BoundQuery query;

    public PauseQuery(BackfillConnections session, @Nullable String text) {
        this.session = session;
        this.query = text == null
                ? null
                : new BoundQuery().add(session.parseQuery("pauseWhile", text).plain());
    }

    public boolean holds() {
        if (query == null) {
            return false;
        }
        try {
            boolean holds = query.first(session, session.writer(), row -> truth(row.getObject(1)))
                    .orElse(false);
            session.writer().rollback();
            return holds;
        } catch (Sql.Failed e) {
            throw new FerryException("Cannot run pauseWhile. " + e.getMessage(), e);
        }
    }

    private static boolean truth(@Nullable Object answer) {
        if (answer instanceof Number number) {
            return number.doubleValue() != 0;
        }
        if (answer == null || answer instanceof Boolean) {
            return Objects.equals(answer, true);
        }
        throw new SettingsException(
                "pauseWhile must give true or false, or a number. Compare its value with a limit, as in SELECT lag > 5.");
    }
}
