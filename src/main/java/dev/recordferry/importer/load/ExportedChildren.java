package dev.recordferry.importer.load;

import static java.util.Objects.requireNonNull;

import dev.recordferry.capture.StateIndex;
import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.TableMapping;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.PendingFile;
import dev.recordferry.importer.plan.PendingRuns;
import dev.recordferry.model.Column;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.ForeignKey;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.DataFileReader;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.StateReader;
import dev.recordferry.stream.TableRun;
import dev.recordferry.stream.TableState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Tells the source's rows from the target's own among the children of deleted parents, by their keys in the exporter's
 * state, or for a table without a key by its exported rows. These are fetched only if the table has such children.
 */
final class ExportedChildren implements SourceOrphans.SourceRows, AutoCloseable {
    private final Map<TableName, TableLoad> tables = new HashMap<>();
    private final Map<TableName, TableRun> runs;
    private final Runs bucket;
    private final Manifest newest;
    private final Scratch scratch;
    private final StateReader state;
    private final Map<TableName, StateIndex> indexes = new HashMap<>();
    private final Map<SourceOrphans.Key, DigestSet> references = new HashMap<>();
    private final Set<SourceOrphans.Key> orphaned = new HashSet<>();

    ExportedChildren(PreparedImport prepared) {
        ImportAttempt attempt = prepared.attempt();
        prepared.tables().values().stream()
                .filter(TableLoad::isImportedWhole)
                .forEach(table -> tables.put(table.plan().targetName(), table));
        bucket = attempt.context().runs();
        newest = attempt.plan().newest();
        runs = newest.byTable();
        scratch = attempt.scratch();
        state = new StateReader(bucket.storage(), scratch);
    }

    @Override
    public boolean includeAny(ForeignKey key, SourceOrphans.Children children) {
        TableLoad table = tables.get(key.child());
        if (table == null) {
            return false;
        }
        TableRun run = requireNonNull(runs.get(table.plan().sourceName()));
        boolean found = table.plan().source().key().isEmpty()
                ? anyInFiles(children, table, key)
                : anyInState(children, table, run.state());
        if (found) {
            orphaned.add(SourceOrphans.Key.of(key));
        }
        return found;
    }

    @Override
    public boolean hasFoundOrphans(ForeignKey key) {
        return orphaned.contains(SourceOrphans.Key.of(key));
    }

    private boolean anyInState(SourceOrphans.Children children, TableLoad table, TableState exported) {
        StateIndex index = indexes.computeIfAbsent(
                table.plan().targetName(),
                name -> new StateIndex(scratch, state.entries(exported), exported.entries()));
        Layout layout = Layout.ofKeys(table.plan().source());
        AtomicLong found = new AtomicLong();
        children.read(table.mapping().keyColumns(), line -> {
            if (index.new Cursor().match(new Row(layout, line), 0) != StateIndex.Match.UNKNOWN) {
                found.incrementAndGet();
            }
        });
        return found.get() > 0;
    }

    /** The state names no rows of a table without a key, but its files show which parents the source's rows refer to. */
    private boolean anyInFiles(SourceOrphans.Children children, TableLoad table, ForeignKey key) {
        TableMapping mapping = table.mapping();
        if (!key.columns().stream().allMatch(mapping.columns()::containsKey)) {
            throw cannotTell(key);
        }
        DigestSet exported = references.computeIfAbsent(SourceOrphans.Key.of(key), first -> readReferences(table, key));
        List<Column> columns = key.columns().stream()
                .map(name -> requireNonNull(mapping.columns().get(name)))
                .toList();
        AtomicBoolean found = new AtomicBoolean();
        children.read(columns, line -> {
            if (exported.contains(line)) {
                found.set(true);
            }
        });
        if (!found.get() && !table.clears() && !hasExportedValues(table, key)) {
            throw cannotTell(key);
        }
        return found.get();
    }

    private DigestSet readReferences(TableLoad table, ForeignKey key) {
        Layout layout = Layout.ofRows(table.plan().source());
        int[] positions = key.columns().stream().mapToInt(layout::position).toArray();
        DigestSet values = new DigestSet(scratch, 0);
        for (PendingFile file :
                PendingRuns.allRowsOf(bucket, newest, table.plan().sourceName())) {
            try (LineReader lines = DataFileReader.open(bucket.storage(), file.file(), layout, scratch)) {
                lines.forEach(line -> values.add(Layout.project(line, positions)));
            }
        }
        return values;
    }

    /** Whether the key's columns read on the target as they do in the files. */
    private static boolean hasExportedValues(TableLoad table, ForeignKey key) {
        ImporterState.TableNote note = table.plan().note();
        return (note == null || !note.altered())
                && key.columns().stream().allMatch(name -> MatchingRows.hasSameValues(table.mapping(), name));
    }

    private static FerryException cannotTell(ForeignKey key) {
        return new FerryException(
                "The source has deleted rows of " + key.parent() + " that rows of " + key.child()
                        + " refer to. That table has no key and the import alters it, so they may be the source's"
                        + " orphans or the target's own rows",
                "Delete them if they are the target's own, or run `import --resync`, which replaces the table's rows.");
    }

    @Override
    public void close() {
        indexes.values().forEach(StateIndex::close);
        references.values().forEach(DigestSet::close);
    }
}
