package dev.recordferry.importer.load;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.convert.RowConverter;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.PendingFile;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One table's rows on their way into the target: which of them are needed, and what the route's steps did to them. */
final class TableLoad {
    private final PlannedTable plan;
    private final TableMapping mapping;
    private final RowConverter converter;
    private final boolean keyless;
    private final long oldestRun;

    /** In a replaced table, the deletes of later runs than this are staged too, so that {@code keep} preserves none. */
    private final long namesDeletesAfter;

    /** The keys seen in newer runs; null unless the table has files in several runs. */
    private final @Nullable DigestSet newerKeys;

    /** The keys that the source has; null unless the target's other rows are to be deleted. */
    private final @Nullable DigestSet sourceKeys;

    private final LongAdder refused = new LongAdder();
    private volatile Optional<MatchingRows> matching = Optional.empty();
    private volatile boolean altered;
    private volatile boolean clearingRefused;

    TableLoad(PlannedTable plan, TableMapping mapping, Scratch scratch, boolean besideKeptRows) {
        this.namesDeletesAfter =
                besideKeptRows && plan.note() != null && !plan.note().loading()
                        ? plan.note().run()
                        : Long.MAX_VALUE;
        this.plan = plan;
        this.mapping = mapping;
        this.converter = plan.translation().rowConverter(mapping);
        this.keyless = plan.source().key().isEmpty();
        this.oldestRun = plan.files().stream().mapToLong(PendingFile::run).min().orElse(0);
        long newerRecords = plan.files().stream()
                .filter(file -> file.run() > oldestRun)
                .mapToLong(file -> file.file().records())
                .sum();
        this.newerKeys = newerRecords == 0 ? null : new DigestSet(scratch, newerRecords);
        this.sourceKeys = plan.replaced() && plan.existing().isPresent() && !keyless
                ? new DigestSet(scratch, plan.records())
                : null;
    }

    PlannedTable plan() {
        return plan;
    }

    TableMapping mapping() {
        return mapping;
    }

    RowConverter converter() {
        return converter;
    }

    /** Before the first row: allows those that the target already has to be left out. */
    void compareWithTarget(RowWriter writer, Scratch scratch) {
        matching = MatchingRows.read(plan, mapping, writer, scratch);
    }

    Optional<MatchingRows> matching() {
        return matching;
    }

    long refused() {
        return refused.sum();
    }

    /** Whether the target gets all exported rows. Another engine may compare keys differently, and so does not count. */
    boolean isImportedWhole() {
        ImporterState.TableNote note = plan.note();
        return mapping.sameEngine()
                && mapping.keep() == null
                && refused() == 0
                && (note == null || note.refused() == 0);
    }

    /** Whether it has no key, and all the target's rows are to be replaced by the run's. */
    boolean clears() {
        return plan.replaced() && keyless && !clearingRefused;
    }

    /** Skips the rows that a newer run overrides, and needless deletes. Runs must come newest first. */
    LineReader newestOnly(PendingFile file, LineReader lines, Predicate<Row> beforeEarliestDate) {
        boolean deletes = file.deletes();
        boolean needsDeletes = plan.existing().isPresent() && (!plan.replaced() || file.run() > namesDeletesAfter);
        Layout layout = file.file().operation().layout(plan.source());
        DigestSet.BatchAdder keys = sourceKeys == null ? null : sourceKeys.batchAdder();
        LineReader newest = lines.filter(line -> {
            if (newerKeys != null
                    && (file.run() == oldestRun
                            ? newerKeys.contains(layout.keyOf(line))
                            : !newerKeys.add(layout.keyOf(line)))) {
                return false;
            }
            if (deletes) {
                return needsDeletes;
            }
            if (keys != null) {
                keys.add(converter.normalizeKey(layout.keyOf(line)));
            }
            return !file.onlyNewer() || !beforeEarliestDate.test(new Row(layout, line));
        });
        LineReader flushing = () -> {
            byte[] line = newest.next();
            if (line == null && keys != null) {
                keys.flush();
            }
            return line;
        };
        return LineReader.of(flushing, newest::close);
    }

    /** The keys of the target's rows that the source lacks. To be called after all files were read. */
    Optional<LineReader> surplusKeys(RowWriter writer) {
        return Optional.ofNullable(sourceKeys)
                .filter(keys -> matching.filter(MatchingRows::allMatched).isEmpty())
                .map(keys -> writer.keys(mapping)
                        .map(converter.toSource(Layout.ofKeys(plan.source())))
                        .filter(key -> !keys.contains(converter.normalizeKey(key))));
    }

    /** Records which rows the steps dropped or changed, and returns the lines to write. */
    List<byte[]> accept(Batch batch) {
        List<byte[]> lines = new ArrayList<>(batch.rows().size());
        if (batch.operation() == Operation.DELETE && keyless) {
            clearingRefused = batch.kept().isEmpty();
            refused.add(clearingRefused ? 1 : 0);
            return lines;
        }
        for (Row row : batch.rows()) {
            if (row.dropped() || clearingRefused) {
                refused.increment();
                continue;
            }
            if (row.changed()) {
                altered = true;
                if (sourceKeys != null && batch.operation() == Operation.UPSERT) {
                    sourceKeys.add(converter.normalizeKey(row.keyLine()));
                }
            }
            lines.add(row.line());
        }
        return lines;
    }

    /** @param synced whether the definitions of managed tables were brought up to date */
    ImporterState.TableNote finalNote(long run, RowWriter.Counts counts, boolean synced) {
        ImporterState.TableNote before = plan.provisionalNote();
        return new ImporterState.TableNote(
                plan.sourceName(),
                run,
                false,
                plan.managed() && synced ? plan.definition() : before.created(),
                altered || counts.reparented() > 0 || (before.altered() && !plan.resync()),
                refused() + (plan.resync() ? 0 : before.refused()),
                plan.rules(),
                false,
                plan.mappedName(),
                plan.resync() ? null : before.removedAfterImport());
    }
}
