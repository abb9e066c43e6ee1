package dev.recordferry.importer.plan;

import static java.util.Objects.requireNonNull;

import dev.recordferry.capture.RowDigests;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.TableRun;
import dev.recordferry.stream.TableState;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Finds the unlogged tables that a crash of the target has emptied, which no run of changes would fill again. */
record LostRows(ImportContext context, TargetSchema definitions) {
    /** The source's names of the tables that need all their rows again. */
    Set<TableName> find(Ledger.Entry entry, Manifest newest) {
        Set<TableName> empty = definitions.emptyUnloggedTables();
        Set<TableName> crashed = definitions.unloggedTablesIfCrashedSince(entry.importedAt());
        Set<TableName> lost = new TreeSet<>();
        if (empty.isEmpty() && crashed.isEmpty()) {
            return lost;
        }
        SchemaTranslation translation = new SchemaTranslation(newest.catalog(), definitions, context.settings());
        ImporterState state = ImporterState.of(entry);
        Map<TableName, ImporterState.TableNote> notes = state.byTable();
        Map<TableName, TableRun> runs = newest.byTable();
        TakenTables taken = new TakenTables(newest, context.settings());
        for (Table table : taken.knownTo(state, context.settings())) {
            ImporterState.TableNote note = notes.get(table.name());
            if (note == null || note.loading() || taken.withoutRows(table.name())) {
                continue;
            }
            TableName name = translation.nameOf(table.name());
            boolean mayBeEmpty = note.refused() > 0 || note.removedAfterImport() != null;
            if ((crashed.contains(name) || (empty.contains(name) && !mayBeEmpty))
                    && hasRows(requireNonNull(runs.get(table.name())))
                    && hadRows(note)) {
                lost.add(table.name());
            }
        }
        return lost;
    }

    /** True if the run that it last had has expired. */
    private boolean hadRows(ImporterState.TableNote note) {
        return context.runs()
                .manifest(note.run())
                .map(run -> run.byTable().get(note.name()))
                .map(LostRows::hasRows)
                .orElse(true);
    }

    private static boolean hasRows(TableRun table) {
        TableState state = table.state();
        if (state.digest() != null) {
            return RowDigests.rowsIn(state.digest()) > 0;
        }
        return state.rows().isEmpty()
                ? state.entries() > 0
                : state.rows().stream().anyMatch(rows -> rows > 0);
    }
}
