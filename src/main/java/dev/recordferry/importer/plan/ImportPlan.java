package dev.recordferry.importer.plan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TableSelection;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.Target;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableListing;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.Manifest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one import has to do: which tables it takes, which of them it creates, and from which runs.
 *
 * @param position the ledger's notes, or fresh ones for a new importer
 */
public record ImportPlan(
        Manifest newest,
        SchemaTranslation translation,
        ImporterState position,
        List<TableImport> tables,
        PendingRuns backlog,
        boolean createsTables) {

    /** The tables of a run that an importer's settings take. */
    public static List<Table> selected(Manifest manifest, ImporterSettings settings) {
        List<TableListing> all = new ArrayList<>(manifest.catalog().listings());
        manifest.departed().forEach(name -> all.add(TableListing.of(name)));
        TableSelection types = settings.pipeline().types();
        TableSelection.Choice choice = types.choose(all);
        List<String> mistakes = new ArrayList<>();
        String has = ", but the exporter sends no such table. It sends "
                + Wording.list(all.stream().map(TableListing::name).toList()) + ".";
        choice.unknownIncluded()
                .forEach(pattern -> mistakes.add(settings.pipeline().key() + ".includedTypes names " + pattern + has));
        Stream.of(
                        List.of(settings.keep()),
                        settings.columns().values(),
                        settings.missingParents().values())
                .flatMap(Collection::stream)
                .flatMap(setting -> setting.unmatched(all).stream())
                .forEach(entry -> mistakes.add(entry.key() + " names " + entry.tables() + has));
        if (!mistakes.isEmpty()) {
            throw new SettingsException(String.join("\n", mistakes));
        }
        return manifest.catalog().tables().stream()
                .filter(table -> choice.chosen().contains(table.name()))
                .toList();
    }

    /** Whether the ledger alone shows that there is nothing to do, so that the target's catalog need not be read. */
    public static boolean upToDate(Ledger.Entry entry, Manifest newest, ImporterSettings settings) {
        ImporterState position = ImporterState.of(entry);
        Map<TableName, ImporterState.TableNote> notes = position.byTable();
        ColumnMapping mapping =
                new ColumnMapping(settings, newest.catalog(), newest.catalog().engine());
        return newest.attempt().equals(position.attempt())
                && position.sequenceGap() == settings.sequenceGap()
                && selected(newest, settings).stream()
                        .allMatch(table -> notes.containsKey(table.name())
                                && notes.get(table.name()).run() == newest.run()
                                && Objects.equals(notes.get(table.name()).rules(), mapping.rules(table)));
    }

    /** @param copyDownRun the run that a new importer with an {@code earliestDate} starts from; else 0 */
    public static ImportPlan make(
            ImportContext mirror,
            Target target,
            Optional<Ledger.Entry> entry,
            Manifest newest,
            boolean resync,
            long copyDownRun,
            Scratch scratch) {
        mirror.checkRouteTables(newest);
        TargetSchema definitions = target.definitions();
        SchemaTranslation translation = new SchemaTranslation(newest.catalog(), definitions);
        Map<TableName, Table> existing = definitions.tables().stream().collect(toMap(Table::name, table -> table));
        boolean empty = TableSelection.ALL
                .choose(existing.keySet().stream().map(TableListing::of).toList())
                .chosen()
                .isEmpty();
        ImporterState position = entry.map(ImporterState::of).orElse(ImporterState.fresh(empty));
        if (entry.isPresent() && !resync) {
            requireSameStream(entry.get(), position, newest, mirror);
        }
        Map<TableName, ImporterState.TableNote> notes = position.byTable();
        ColumnMapping mapping = new ColumnMapping(mirror.settings(), newest.catalog(), definitions.engine());
        List<TableImport> tables = new ArrayList<>();
        for (Table source : selected(newest, mirror.settings())) {
            TableName name = translation.nameOf(source.name());
            ImporterState.TableNote note = existing.containsKey(name) ? notes.get(source.name()) : null;
            boolean afresh = resync || (note != null && note.run() == ImporterState.TableNote.STALE);
            String rules = mapping.rules(source);
            PendingRuns.Need need;
            if (copyDownRun > 0 && existing.containsKey(name)) {
                need = new PendingRuns.Need(copyDownRun - 1, true);
            } else if (note == null || afresh) {
                need = new PendingRuns.Need(-1, true);
            } else {
                // What the old settings left out, such as a column, is in no pending run.
                need = new PendingRuns.Need(note.run(), note.loading());
                need = !note.loading() && mapping.changedSince(note.rules(), source) ? need.reload() : need;
            }
            tables.add(new TableImport(source, translation, existing.get(name), note, need, rules, afresh, scratch));
        }
        requireOwnNames(tables);
        Map<TableName, PendingRuns.Need> needs =
                tables.stream().collect(toMap(table -> table.source().name(), TableImport::need));
        PendingRuns backlog = PendingRuns.of(mirror.runs(), newest, needs, copyDownRun, resync, manifest -> {
            if (entry.isPresent()
                    && !resync
                    && position.attempt() != null
                    && manifest.run() == entry.get().run() + 1
                    && !position.attempt().equals(manifest.previous())) {
                throw rewritten(entry.get().run());
            }
        });
        Map<TableName, List<PendingFile>> files =
                backlog.runs().stream().flatMap(run -> run.files().stream()).collect(groupingBy(PendingFile::table));
        tables.forEach(table -> table.expect(files.getOrDefault(table.source().name(), List.of())));
        return new ImportPlan(
                newest,
                translation,
                position,
                tables,
                backlog,
                requireNonNullElse(mirror.settings().createTables(), position.beganEmpty()));
    }

    private static void requireOwnNames(List<TableImport> tables) {
        Map<TableName, TableName> taken = new HashMap<>();
        for (TableImport table : tables) {
            TableName other = taken.put(table.targetName(), table.source().name());
            if (other != null) {
                throw new FerryException("The source's " + other + " and "
                        + table.source().name() + " would both be " + table.targetName()
                        + " on the target. Add one of them to the importer's excludedTypes.");
            }
        }
    }

    private static void requireSameStream(
            Ledger.Entry entry, ImporterState position, Manifest newest, ImportContext mirror) {
        if (!entry.stream().equals(newest.stream())) {
            throw new FerryException(
                    "The runs at " + mirror.runs().storage().locate("")
                            + " belong to another stream than those that the target has had:"
                            + " the exporter was restarted, or the pathPrefix is wrong. To follow the new stream, run `import --resync`.");
        }
        if (entry.run() > newest.run()
                || (entry.run() == newest.run() && !newest.attempt().equals(position.attempt()))) {
            throw rewritten(entry.run());
        }
    }

    private static FerryException rewritten(long run) {
        return new FerryException(
                "The bucket no longer holds the run " + run
                        + " that the target has had; it may have been restored from a backup. Start again with `import --resync`.");
    }

    /** That is what keeps a mistyped URL from overwriting a database that matters. */
    public void requireAdoption(RowWriter writer, DatabaseSettings database) {
        Map<TableName, String> fates = new HashMap<>();
        for (TableImport table : tables) {
            if (table.note() == null && table.existing().filter(writer::hasRows).isPresent()) {
                fates.put(table.targetName(), table.fate());
            }
        }
        if (!fates.isEmpty()) {
            throw new FerryException("These tables of " + database.describe()
                    + " already hold rows, and this importer has not written to them before:\n"
                    + String.join("\n", Wording.byTable(fates))
                    + "\nIf this is the right database, run `import --adopt` once.");
        }
    }

    public ImporterState.Claims claims() {
        return ImporterState.Claims.of(
                tables.stream().map(table -> table.source().name()).toList(), translation);
    }

    public long records() {
        return tables.stream().mapToLong(TableImport::records).sum();
    }
}
