package dev.recordferry.backfill;

import dev.recordferry.api.RowProcessor;
import dev.recordferry.config.BackfillTask;
import dev.recordferry.config.SettingsException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task, checked against its database: all that is settled before the first row is touched. */
record Job(Session session, Selection selection, RowWork work, PauseQuery pause, List<Field> key, boolean rollsBack) {
    static Job check(
            Session session,
            BackfillTask task,
            @Nullable RowProcessor given,
            boolean dryRun,
            boolean allowNonTransactional) {
        RowProcessor processor = given == null && task.processor() != null ? Processing.load(task.processor()) : given;
        Selection selection = new Selection(session, task.select());
        RowWork work = processor == null
                ? new Statements(session, task.execute(), selection.fields())
                : new Processing(session, processor);
        List<Field> key = selection.key(task.key());
        key.stream().filter(work::sets).findFirst().ifPresent(field -> {
            throw new SettingsException("execute sets " + field.name()
                    + ", which is in the key, so a row could come up twice. Choose another key, or none."
                    + " If that is another table's column, rename the selected one with AS.");
        });
        PauseQuery pause = new PauseQuery(session, task.pauseWhile());
        return new Job(
                session,
                selection,
                work,
                pause,
                key,
                Rollbacks.check(session, work, selection.text(), dryRun, allowNonTransactional));
    }

    Selection.Plan plan(@Nullable Place after) {
        return key.isEmpty() ? selection.plan(work::sets) : selection.planBy(key, after);
    }
}
