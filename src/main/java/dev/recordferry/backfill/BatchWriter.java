package dev.recordferry.backfill;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.backfill.cursor.Throttle;
import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.backfill.sql.SelectedColumn;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.commons.lang3.ObjectUtils;

/** Writes a batch in one short transaction, and tries again when another session is in the way. */
public final class BatchWriter {
    private static final Duration FIRST_BACK_OFF = Duration.ofMillis(100);
    private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(5);

    private final BackfillConnections session;
    private final RowWork work;
    private final List<SelectedColumn> naming;
    private final int retries;
    private final Throttle pace;
    private final Report report;

    /** @param naming the columns that name a row in a message */
    public BatchWriter(
            BackfillConnections session,
            RowWork work,
            List<SelectedColumn> naming,
            int retries,
            Throttle pace,
            Report report) {
        this.session = session;
        this.work = work;
        this.naming = naming;
        this.retries = retries;
        this.pace = pace;
        this.report = report;
    }

    /**
     * Returns how many rows the statements changed, if that is known.
     *
     * @param end ends the transaction
     */
    public OptionalLong write(List<Map<String, Object>> rows, Runnable end) {
        Duration backOff = FIRST_BACK_OFF;
        int retried = 0;
        for (boolean singly = false; ; singly = true) {
            String where = "The batch that begins at the row "
                    + (rows.isEmpty() ? "left out" : SelectedColumn.show(naming, rows.get(0)));
            FerryException failure;
            boolean applied = false;
            try {
                session.dialect().beginBatch(session.writer());
                OptionalLong changed = work.apply(rows, singly);
                applied = true;
                end.run();
                return changed;
            } catch (RowWork.RowFailed e) {
                where = "The row " + SelectedColumn.show(naming, rows.get(e.index));
                failure = FerryException.explain(e);
                applied = true;
            } catch (Sql.Failed e) {
                failure = e;
            }
            rollBack(failure);
            if (failure instanceof Sql.Failed refused && session.dialect().contended(refused.reason())) {
                if (retried++ >= retries) {
                    throw new FerryException(
                            where + " is locked by another session, and still was after "
                                    + Wording.count(retried, "attempt") + ". " + failure.getMessage(),
                            failure);
                }
                if (retried == 2) {
                    report.line(where + " is locked by another session. Trying again.");
                }
                pace.sleep(backOff);
                backOff = ObjectUtils.min(backOff.multipliedBy(2), LONGEST_BACK_OFF);
            } else if (singly || applied) {
                throw new FerryException(where + " failed. " + failure.getMessage(), failure);
            }
        }
    }

    private void rollBack(FerryException failure) {
        try {
            session.writer().rollback();
        } catch (Sql.Failed lost) {
            SQLException reason = failure instanceof Sql.Failed refused ? refused.reason() : lost.reason();
            // A JDBC batch's own message spells out the statement with its values.
            throw new FerryException(
                    "The connection to the database was lost: "
                            + BackfillConnections.said(requireNonNullElse(reason.getNextException(), reason)) + ".",
                    failure);
        }
    }
}
