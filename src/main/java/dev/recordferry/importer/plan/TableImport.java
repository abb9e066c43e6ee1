package dev.recordferry.importer.plan;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.convert.RowConverter;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One table's part in an import. */
public final class TableImport {
    private final Table source;
    private final SchemaTranslation translation;
    private final TableName targetName;
    private final @Nullable Table existing;
    private final ImporterState.@Nullable TableNote note;
    private final PendingRuns.Need need;
    private final @Nullable String rules;
    private final boolean resync;
    private final Scratch scratch;
    private final LongAdder refused = new LongAdder();
    private volatile boolean altered;
    private volatile boolean clearingRefused;
    private long records;
    private long oldestRun;

    /** The keys that newer runs have named, where the table has files in several. */
    private @Nullable DigestSet named;

    /** The keys that the source has, where the target's other rows are to go. */
    private @Nullable DigestSet present;

    private @Nullable TableMapping destination;
    private @Nullable RowConverter respelling;

    TableImport(
            Table source,
            SchemaTranslation translation,
            @Nullable Table existing,
            ImporterState.@Nullable TableNote note,
            PendingRuns.Need need,
            @Nullable String rules,
            boolean resync,
            Scratch scratch) {
        this.source = source;
        this.translation = translation;
        this.targetName = translation.nameOf(source.name());
        this.existing = existing;
        this.note = note;
        this.need = need;
        this.rules = rules;
        this.resync = resync;
        this.scratch = scratch;
    }

    void expect(List<PendingFile> files) {
        records = files.stream().mapToLong(file -> file.file().records()).sum();
        oldestRun = files.stream().mapToLong(PendingFile::run).min().orElse(0);
        long newer = files.stream()
                .filter(file -> file.run() > oldestRun)
                .mapToLong(file -> file.file().records())
                .sum();
        named = newer == 0 ? null : new DigestSet(scratch, newer);
        present = replaced() && existing != null && !source.key().isEmpty() ? new DigestSet(scratch, records) : null;
    }

    public Table source() {
        return source;
    }

    /** The source's definition in the target's SQL. */
    public Table definition() {
        return translation.definitionOf(source);
    }

    public TableName targetName() {
        return targetName;
    }

    /** The target's definition before this import. */
    public Optional<Table> existing() {
        return Optional.ofNullable(existing);
    }

    public ImporterState.@Nullable TableNote note() {
        return note;
    }

    public PendingRuns.Need need() {
        return need;
    }

    public long records() {
        return records;
    }

    public long refused() {
        return refused.sum();
    }

    /** Whether the importer created it, or is about to. */
    public boolean own() {
        return existing == null || (note != null && note.created() != null);
    }

    boolean replaced() {
        return resync || need.replaced() || (need.loading() && source.key().isEmpty());
    }

    /** Whether it has no key, and all the target's rows make way for the run's. */
    public boolean clears() {
        return replaced() && source.key().isEmpty() && !clearingRefused;
    }

    public String fate() {
        if (source.key().isEmpty()) {
            return "has no key, so all its rows would be replaced by the source's";
        }
        return "rows with a key that the source has would be overwritten, and the others would "
                + (replaced() ? "be deleted" : "stay");
    }

    public TableMapping destination() {
        return requireNonNull(destination, "The step prepareTables must come before the rows");
    }

    public void sendTo(TableMapping chosen) {
        destination = chosen;
        respelling = translation.respelling(chosen);
    }

    public RowConverter respelling() {
        return requireNonNull(respelling, "The step prepareTables must come before the rows");
    }

    /** Leaves out the rows that a newer run overrides, and the deletes that nothing needs. Runs must come newest first. */
    public LineReader newestOnly(PendingFile file, LineReader lines, Predicate<Row> older) {
        boolean deletes = file.deletes();
        Layout layout = file.file().operation().layout(source);
        DigestSet newer = named;
        DigestSet keys = present;
        Predicate<byte[]> wanted = line -> {
            if (newer != null
                    && (file.run() == oldestRun
                            ? newer.contains(layout.keyOf(line))
                            : !newer.add(layout.keyOf(line)))) {
                return false;
            }
            if (deletes) {
                return existing != null && !replaced();
            }
            if (keys != null) {
                keys.add(respelling().comparable(layout.keyOf(line)));
            }
            return !file.onlyNewer() || !older.test(new Row(layout, line));
        };
        return lines.filter(wanted);
    }

    /** The keys of the target's rows that the source lacks. To be asked after all files. */
    public Optional<LineReader> surplus(RowWriter writer) {
        DigestSet keys = present;
        return keys == null
                ? Optional.empty()
                : Optional.of(writer.keys(destination())
                        .map(respelling().toSource(Layout.ofKeys(source)))
                        .filter(key -> !keys.contains(respelling().comparable(key))));
    }

    /** Notes what the steps did with a batch, and gives the lines to write. */
    public List<byte[]> accept(Batch batch) {
        List<byte[]> lines = new ArrayList<>(batch.rows().size());
        if (batch.operation() == Operation.DELETE && source.key().isEmpty()) {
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
                if (present != null && batch.operation() == Operation.UPSERT) {
                    present.add(respelling().comparable(row.keyLine()));
                }
            }
            lines.add(row.line());
        }
        return lines;
    }

    /** Its note for a ledger that is written before the rows, so that a crash then leads to a replay. */
    public ImporterState.TableNote provisionalNote() {
        return note != null
                ? note
                : new ImporterState.TableNote(
                        source.name(), need.from() - 1, true, own() ? definition() : null, false, 0, rules, false);
    }

    /** @param followed whether its definition was brought up to date */
    public ImporterState.TableNote finalNote(long run, RowWriter.Counts counts, boolean followed) {
        ImporterState.TableNote before = provisionalNote();
        return new ImporterState.TableNote(
                source.name(),
                run,
                false,
                own() && followed ? definition() : before.created(),
                altered || counts.reparented() > 0 || (before.altered() && !resync),
                refused() + (resync ? 0 : before.refused()),
                rules,
                false);
    }
}
