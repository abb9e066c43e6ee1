package dev.recordferry.importer.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.capture.RowDigests;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Target;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.importer.ImportRun;
import dev.recordferry.importer.plan.ColumnMapping;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.SameDatabaseCheck;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableListing;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.StateReader;
import dev.recordferry.stream.TableRun;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Compares the target with the exporter's digests of the run that the target has had. It needs no source. */
public final class Verification {
    private final ImportContext mirror;

    public Verification(ImportContext mirror) {
        this.mirror = mirror;
    }

    /** Holds the importer's lock, so that no import moves the target meanwhile. */
    public Outcome run() {
        new SameDatabaseCheck(mirror).check();
        try (Target target = mirror.database().targetForChecking(mirror.name(), mirror.report())) {
            return compare(target);
        }
    }

    public Outcome compare(Target target) {
        Ledger.Entry entry = target.ledger()
                .read()
                .entry()
                .filter(had -> had.run() > 0)
                .orElseThrow(() -> new FerryException(
                        "The target has had no run yet, so there is nothing to verify. Run `import` first."));
        if (target.awaitsRecovery()) {
            throw new FerryException("The target cannot be verified yet. " + ImportRun.AWAITS_RECOVERY);
        }
        ImporterState position = ImporterState.of(entry);
        Manifest manifest = mirror.runs()
                .manifest(entry.run())
                .filter(found -> found.attempt().equals(position.attempt()))
                .orElseThrow(() -> new FerryException("The target is at run " + entry.run()
                        + ", which the bucket no longer holds. Run `import` first."));
        List<Table> sources = ImportPlan.selected(manifest, mirror.settings());
        SchemaTranslation translation = new SchemaTranslation(manifest.catalog(), target.definitions());
        Map<TableName, TableName> names =
                sources.stream().collect(toMap(Table::name, table -> translation.nameOf(table.name())));
        target.rollback();
        try (Scratch scratch = new Scratch();
                Snapshot snapshot = mirror.database()
                        .snapshot(all -> all.stream()
                                .map(TableListing::name)
                                .filter(Set.copyOf(names.values())::contains)
                                .collect(toSet()))) {
            ColumnMapping mapping = new ColumnMapping(
                    mirror.settings(), manifest.catalog(), snapshot.catalog().engine());
            Map<TableName, TableRun> parts = manifest.byTable();
            Map<TableName, ImporterState.TableNote> notes = position.byTable();
            Map<TableName, TableVerification.Result> results = new HashMap<>();
            Map<Table, TableMapping> destinations = new LinkedHashMap<>();
            for (Table source : sources) {
                TableName name = requireNonNull(names.get(source.name()));
                Optional<Table> found = snapshot.catalog().table(name);
                if (found.isPresent() && notes.containsKey(source.name())) {
                    destinations.put(source, mapping.destination(source, found.get(), translation));
                } else {
                    results.put(
                            name,
                            new TableVerification.Result(
                                    found.isEmpty() ? "is not on the target" : "has not been imported yet", false, 0));
                }
            }
            mapping.requireSound();
            StateReader state = new StateReader(mirror.runs().storage(), scratch);
            try (Report.Progress progress = mirror.report()
                    .progress(
                            "Comparing",
                            sources.stream()
                                    .mapToLong(table -> requireNonNull(parts.get(table.name()))
                                            .state()
                                            .entries())
                                    .sum())) {
                TableVerification tables = new TableVerification(
                        snapshot,
                        translation,
                        state,
                        new RowDigests(manifest.seed()),
                        scratch,
                        mirror.settings().pipeline().jobs(),
                        progress);
                destinations.forEach((source, destination) -> results.put(
                        destination.target().name(),
                        tables.compare(
                                destination,
                                requireNonNull(parts.get(source.name())).state(),
                                requireNonNull(notes.get(source.name())))));
            }
            return conclude(results, entry.run());
        }
    }

    private Outcome conclude(Map<TableName, TableVerification.Result> results, long run) {
        Map<TableName, String> lines = new HashMap<>();
        results.forEach((table, result) -> {
            if (!result.text().isEmpty()) {
                lines.put(table, result.text());
            }
        });
        Wording.byTable(lines).forEach(mirror.report()::line);
        long different =
                results.values().stream().filter(result -> !result.good()).count();
        if (different > 0) {
            return Outcome.bad("The target differs from run " + run + " in " + Wording.count(different, "table")
                    + ". `import --resync` mends that, from a full run.");
        }
        return Outcome.done("The target matches run " + run + ": "
                + Wording.count(
                        results.values().stream()
                                .mapToLong(TableVerification.Result::rows)
                                .sum(),
                        "row") + " in " + Wording.count(results.size(), "table") + ".");
    }
}
