package dev.recordferry.exporter.plan;

import static java.util.stream.Collectors.joining;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.read.UnreadableTablesException;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Makes a failure to select the tables say all that blocks the export, and keeps excluded names out of its summary. */
public record SelectionErrors(ExportContext context, RunPlan plan, ExportSelection.Chooser chooser) {

    /** Runs work that opens a snapshot with the chooser. */
    public <T> T explaining(Supplier<T> work) {
        try {
            return work.get();
        } catch (SettingsException refused) {
            throw withoutExcludedNames(refused);
        } catch (UnreadableTablesException unreadable) {
            Problem undecided = undecidedWithout(unreadable.tables()).orElseThrow(() -> unreadable);
            List<Problem> both = List.of(unreadable.problem(), undecided);
            throw new FerryException(Problem.all("The export needs both a grant and a decision", both), unreadable);
        }
    }

    /** What the tables that can be read would be refused for next. */
    private Optional<Problem> undecidedWithout(List<TableName> unreadable) {
        try (Snapshot rest = context.database().snapshot(all -> {
            Set<TableName> readable = new HashSet<>(chooser.apply(all));
            unreadable.forEach(readable::remove);
            return readable;
        })) {
            ExportSelection selection = chooser.select(rest, plan.lastRun(rest.identity()));
            try {
                selection.requireDecided(context.database());
            } catch (SettingsException undecided) {
                return Optional.of(withoutExcludedNames(undecided).problem());
            }
        } catch (FerryException e) {
            // It may be a mere consequence of leaving those tables out.
            context.report().detail("The other tables were not checked. " + e.getMessage());
        }
        return Optional.empty();
    }

    /** An error in the settings often lists the source's tables, and its summary goes to the bucket and the webhook. */
    private SettingsException withoutExcludedNames(SettingsException refused) {
        String names = chooser.excluded().stream()
                .map(table -> Pattern.quote(table.name()))
                .collect(joining("|"));
        String summary = refused.problem().summary();
        String safe =
                names.isEmpty() ? summary : summary.replaceAll("(?i)(?<!\\w)(?:" + names + ")(?!\\w)", "[excluded]");
        return safe.equals(summary)
                ? refused
                : new SettingsException(
                        Problem.of("Nothing is exported").list(List.of(safe), List.of(refused.getMessage())));
    }
}
