package dev.recordferry.backfill;

import dev.recordferry.api.RowProcessor;
import dev.recordferry.backfill.cursor.KeysetPosition;
import dev.recordferry.backfill.cursor.SelectQuery;
import dev.recordferry.backfill.sql.BackfillConnections;
import dev.recordferry.config.BackfillTask;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.backfill.BackfillDialect;
import dev.recordferry.database.backfill.SelectedColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task that has been validated against its database, before any row is read. */
record ResolvedTask(
        BackfillTask task,
        BackfillConnections connections,
        SelectQuery selection,
        RowWork work,
        PauseQuery pause,
        List<SelectedColumn> key,
        boolean transactional) {
    static ResolvedTask check(
            BackfillConnections connections,
            BackfillTask task,
            @Nullable RowProcessor given,
            boolean dryRun,
            boolean allowNonTransactional) {
        RowProcessor processor =
                given == null && task.processor() != null ? ProcessorWork.load(task.processor()) : given;
        SelectQuery selection = new SelectQuery(connections, task.select());
        RowWork work = processor == null
                ? new StatementWork(connections, task.execute(), selection.columns())
                : new ProcessorWork(connections, processor);
        List<SelectedColumn> key = selection.key(task.key());
        key.stream().filter(work::sets).findFirst().ifPresent(column -> {
            throw new SettingsException(
                    "execute sets " + column.name() + ", which is in the key, so a row could come up twice",
                    "Choose another key, or none. If that is another table's column, rename the selected one with AS.");
        });
        PauseQuery pause = new PauseQuery(connections, task.pauseWhile());
        BackfillDialect dialect = connections.dialect();
        boolean transactional =
                dialect.checkTransactional(selection.text(), work.statements(), dryRun, allowNonTransactional);
        return new ResolvedTask(task, connections, selection, work, pause, key, transactional);
    }

    SelectQuery.Plan plan(@Nullable KeysetPosition after) {
        return key.isEmpty() ? selection.plan(work::sets) : selection.planBy(key, after);
    }
}
