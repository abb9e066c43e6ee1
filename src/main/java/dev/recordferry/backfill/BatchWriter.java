package dev.recordferry.backfill;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.database.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Report;
import dev.recordferry.model.Words;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.commons.lang3.ObjectUtils;

/** Writes a batch in one short transaction, and tries again when another session is in the way. */
final class BatchWriter {
    private static final Duration FIRST_BACK_OFF = Duration.ofMillis(100);
    private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(5);

    private final Session session;
    private final RowWork work;
    private final List<Field> naming;
    private final int retries;
    private final Pace pace;
    private final Report report;

    /** @param naming the columns that name a row in a message */
    BatchWriter(Session session, RowWork work, List<Field> naming, int retries, Pace pace, Report report) {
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
    OptionalLong write(List<Map<String, Object>> rows, Runnable end) {
        Duration backOff = FIRST_BACK_OFF;
        int retried = 0;
        for (boolean singly = false; ; singly = true) {
            String where = "The batch that begins at the row "
                    + (rows.isEmpty() ? "left out" : Field.show(naming, rows.get(0)));
            FerryException failure;
            boolean applied = false;
            try {
                session.dialect().beginBatch(session.writer());
                OptionalLong changed = work.apply(rows, singly);
                applied = true;
                end.run();
                return changed;
            } catch (RowWork.RowFailed e) {
                where = "The row " + Field.show(naming, rows.get(e.index));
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
                                    + Words.count(retried, "attempt") + ". " + failure.getMessage(),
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
                            + Session.said(requireNonNullElse(reason.getNextException(), reason)) + ".",
                    failure);
        }
    }
}
