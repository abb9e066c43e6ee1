package dev.recordferry.importer.load;

import dev.recordferry.config.TableSelection;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.importer.plan.TakenTables;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.stream.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * An import whose rows are applied, with its ledger entry and its report: the result of the step {@code write}.
 *
 * @param written by the target's name; includes tables that only a cascade touched
 * @param scripted the tables that {@code afterImport} wrote, each with at most how many keys it removed
 */
public record AppliedImport(
        PreparedImport prepared, Map<TableName, RowWriter.Counts> written, Map<TableName, Long> scripted) {
    public Ledger.Entry ledgerEntry() {
        ImportAttempt attempt = prepared.attempt();
        ImportPlan plan = attempt.plan();
        Manifest newest = plan.newest();
        Map<TableName, ImporterState.TableNote> notes = new TreeMap<>();
        for (ImporterState.TableNote note : plan.state().tables()) {
            if (prepared.schema().laterTables().drops(note)) {
                continue;
            }
            // A table that left the source comes back as a replacement, if ever, so it needs none of the runs between.
            boolean departed = newest.departed().contains(note.name());
            long run =
                    departed ? newest.run() : attempt.options().resync() ? ImporterState.TableNote.STALE : note.run();
            notes.put(note.name(), prepared.schema().updated(note.at(run, departed)));
        }
        prepared.tables()
                .forEach((name, table) ->
                        notes.put(name, table.finalNote(newest.run(), counts(table), plan.createsTables())));
        notes.replaceAll((name, note) -> Optional.ofNullable(scripted.get(note.targetName(plan.translation())))
                .map(note::scripted)
                .orElse(note));
        ImporterState state = new ImporterState(
                ImporterState.FORMAT,
                newest.attempt(),
                newest.time(),
                plan.state().beganEmpty(),
                prepared.schema().digest(),
                attempt.context().settings().sequenceGap(),
                List.copyOf(notes.values()),
                prepared.sequences().jumps(),
                plan.claims(),
                prepared.schema().appliedObjects(),
                prepared.schema().deviations(),
                prepared.keep().keptKeys(),
                attempt.options().holds(plan.state()) ? newest.run() : null,
                null);
        return state.entry(newest.stream(), newest.run());
    }

    public Outcome report(Instant began) {
        ImportContext context = prepared.attempt().context();
        ImportPlan plan = prepared.attempt().plan();
        if (plan.pending().runs().isEmpty()
                && prepared.schema().retriedInVain()
                && !prepared.attempt().options().dryRun()) {
            return Outcome.idle("Up to date at run " + plan.newest().run() + ", but the target still lacks "
                    + Wording.list(plan.state().lacking()) + "." + describeHold(plan));
        }
        Map<TableName, String> lines = tableLines(plan);
        Wording.byTable(lines).forEach(context.report()::line);
        TableSelection types = context.settings().pipeline().types();
        types.choose(plan.newest().catalog().listings()).defaultsNote().ifPresent(context.report()::line);

        List<TableName> leftOut = new TakenTables(plan.newest(), context.settings())
                .leftOut(plan.claims().sources());
        if (!leftOut.isEmpty()) {
            context.report()
                    .line("Left to the target's own frameworks: " + Wording.list(leftOut)
                            + ". Write !name in excludedTypes to take one.");
        }
        prepared.schema().reportOmissions();
        String elapsed = Wording.duration(Duration.between(began, Instant.now()));
        return Outcome.done(summary(", in " + elapsed)).with(lines, changedRows());
    }

    /** The report's last line without the duration, which the run log records separately. */
    public String summary() {
        return summary("");
    }

    private String summary(String duration) {
        ImportPlan plan = prepared.attempt().plan();
        long newest = plan.newest().run();
        long oldest =
                plan.pending().runs().stream().mapToLong(PendingRun::run).min().orElse(newest);
        String runs = oldest == newest ? "run " + newest : "runs " + oldest + " to " + newest;
        String rows = Wording.count(changedRows().values().stream().reduce(0L, Long::sum), "row");
        return prepared.attempt().options().dryRun()
                ? "Dry run: " + runs + " would change " + rows + ". Nothing was changed."
                : "Imported " + runs + ": " + rows + " changed" + duration + "." + describeHold(plan);
    }

    private Map<TableName, Long> changedRows() {
        Map<TableName, Long> changed = new HashMap<>();
        written.forEach((name, counts) -> changed.put(name, counts.inserted() + counts.updated() + counts.deleted()));
        return changed;
    }

    private String describeHold(ImportPlan plan) {
        ImportOptions options = prepared.attempt().options();
        if (options.dryRun()) {
            return "";
        }
        if (options.holds(plan.state())) {
            return " The target is held at run " + plan.newest().run() + ", of "
                    + Wording.time(plan.newest().time()) + ", until `import --to latest`.";
        }
        return plan.state().heldAt() == null ? "" : " The target is no longer held.";
    }

    private Map<TableName, String> tableLines(ImportPlan plan) {
        Map<TableName, String> lines = new HashMap<>();
        written.forEach((name, counts) -> lines.put(name, describe(counts, 0)));
        for (TableLoad table : prepared.tables().values()) {
            String text = describe(counts(table), table.refused());
            String created = text.isEmpty() ? "created" : "created, " + text;
            lines.put(table.plan().targetName(), table.plan().existing().isEmpty() ? created : text);
        }
        lines.values().removeIf(String::isEmpty);
        prepared.schema().laterTables().describe().forEach(lines::putIfAbsent);
        plan.state().tables().stream()
                .filter(note -> plan.newest().departed().contains(note.name()) && !note.departed())
                .forEach(note -> lines.putIfAbsent(note.name(), "no longer exported; it stays as it is"));
        return lines;
    }

    private RowWriter.Counts counts(TableLoad table) {
        return written.getOrDefault(table.plan().targetName(), RowWriter.Counts.NONE);
    }

    private static String describe(RowWriter.Counts counts, long refused) {
        Map<String, Long> parts = new LinkedHashMap<>();
        parts.put("inserted", counts.inserted());
        parts.put("updated", counts.updated());
        parts.put("deleted", counts.deleted());
        parts.put("skipped because of keep", counts.kept());
        parts.put("refused by a filter", refused);
        parts.put("cascaded by the target's ON DELETE or ON UPDATE rules", counts.cascaded());
        parts.put("of the target's own removed, since the source wins", counts.displaced());
        parts.put("with a missing parent replaced", counts.reparented());
        return Wording.counts(parts);
    }
}
