package dev.recordferry.importer.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.config.PipelineSettings;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.Target;
import dev.recordferry.database.Violation;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.database.jdbc.WriteCounts;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.PendingRun;
import dev.recordferry.importer.plan.TableImport;
import dev.recordferry.importer.schema.SchemaSync;
import dev.recordferry.importer.schema.SequenceOffsets;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.CrashPoint;
import dev.recordferry.model.runtime.EarliestDateFilter;
import dev.recordferry.model.runtime.FirstFailure;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.DataFileReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rows of the pending runs on their way into the target. */
public final class RowLoader {
    private final ImportContext mirror;
    private final ImportOptions options;
    private final Target target;
    private final LedgerEntries entries;
    private final ImportPlan plan;
    private final Scratch scratch;
    private final FirstFailure failure;
    private final Map<TableName, TableImport> tables;
    private final RowCountCheck accounts;
    private @Nullable ShortTransactions shortTransactions;
    private Report.Progress progress = rows -> {};
    private @Nullable SchemaSync shaping;
    private @Nullable SequenceOffsets jumps;
    private boolean goesOn = true;
    private @Nullable Map<TableName, RowWriter.Counts> written;

    public RowLoader(
            ImportContext mirror,
            ImportOptions options,
            Target target,
            Optional<Ledger.Entry> before,
            ImportPlan plan,
            Scratch scratch,
            FirstFailure failure) {
        this.mirror = mirror;
        this.options = options;
        this.target = target;
        this.entries = new LedgerEntries(
                plan, before, options.resync(), mirror.settings().sequenceGap());
        this.plan = plan;
        this.scratch = scratch;
        this.failure = failure;
        this.tables =
                plan.tables().stream().collect(toMap(table -> table.source().name(), table -> table));
        this.accounts = new RowCountCheck(plan.backlog().runs());
    }

    public void prepare() {
        target.configure(mirror.settings().fireTriggers(), options.dryRun());
        shaping = new SchemaSync(mirror, plan, target.definitions(), options.dryRun());
        if (shaping.changesAnything() && !target.definitions().transactional() && !options.dryRun()) {
            commitProvisionally();
        }
        Integer batchSize = target.atomic() ? mirror.settings().batchSize() : null;
        if (batchSize != null && shaping.altersTables()) {
            mirror.report().line("Definitions change, so this import is one transaction whatever batchSize says.");
        } else if (batchSize != null && !options.dryRun()) {
            shortTransactions = new ShortTransactions(target, batchSize, scratch, failure, this::announceRules);
        }
        goesOn = shaping.prepare();
        CrashPoint.AFTER_DEFINITIONS.pass();
        if (goesOn) {
            jumps = new SequenceOffsets(mirror, plan, target, options.resync());
            progress = mirror.report().progress("Loading", plan.records());
        }
    }

    private void commitProvisionally() {
        target.ledger().write(entries.provisional());
        target.commit();
    }

    /** False for a dry run that cannot see the rows without changing definitions. */
    public boolean goesOn() {
        return goesOn;
    }

    public List<PendingRun> pendingRuns() {
        return plan.backlog().runs();
    }

    public RowCountCheck accounts() {
        return accounts;
    }

    public List<FileGroup> stretches(PendingRun run) {
        return FileGroup.of(run, name -> table(name).existing().isEmpty());
    }

    public BatchStream read(FileGroup stretch) {
        TableImport table = table(stretch.first().table());
        Operation operation = stretch.first().deletes() ? Operation.DELETE : Operation.UPSERT;
        Layout layout = operation.layout(table.source());
        PipelineSettings pipeline = mirror.settings().pipeline();
        Predicate<Row> older = pipeline.earliestDate() == null
                ? row -> false
                : EarliestDateFilter.of(
                        table.source(), pipeline.timestampColumn(), pipeline.earliestDate(), pipeline.timeZone());
        LineReader lines = stretch.read(file -> table.newestOnly(
                        file,
                        DataFileReader.open(mirror.runs().storage(), file.file(), file.layout(table.source()), scratch),
                        older)
                .thenRun(() -> accounts.read(file)));
        return new BatchStream(CurrentRows.attach(
                failure.batches(layout, operation, lines, 0, accounts::sent), target.writer(), table));
    }

    /** For each table with no key whose rows are to be replaced, one delete with an empty key. */
    public BatchStream clearings() {
        List<Batch> batches = plan.tables().stream()
                .filter(table -> table.clears() && table.existing().isPresent())
                .map(table -> new Batch(
                        table.source().name(),
                        Operation.DELETE,
                        List.of(new Row(Layout.ofKeys(table.source()), new byte[0])),
                        0))
                .toList();
        accounts.sent(batches.size());
        return new BatchStream(batches.iterator());
    }

    public BatchStream surplus() {
        accounts.requireAllRead();
        Iterator<TableImport> left = plan.tables().iterator();
        AtomicReference<Iterator<Batch>> batches = new AtomicReference<>(Collections.emptyIterator());
        return new BatchStream(failure.until(() -> {
            while (!requireNonNull(batches.get()).hasNext()) {
                if (!left.hasNext()) {
                    accounts.foundSurplus();
                    return null;
                }
                TableImport table = left.next();
                table.surplus(target.writer())
                        .ifPresent(keys -> batches.set(failure.batches(
                                Layout.ofKeys(table.source()), Operation.DELETE, keys, 0, accounts::sent)));
            }
            return requireNonNull(batches.get()).next();
        }));
    }

    public void stage(Batch batch) {
        TableImport table = table(batch.table());
        List<byte[]> lines = table.accept(batch);
        if (batch.operation() == Operation.UPSERT) {
            requireNonNull(jumps).watch(table, lines);
        }
        lines = table.respelling().toTarget(batch.operation(), lines);
        if (shortTransactions != null) {
            shortTransactions.stage(table.destination(), batch.operation(), lines);
        } else if (!lines.isEmpty()) {
            target.writer().stage(table.destination(), batch.operation(), lines);
        }
        accounts.staged(batch.rows().size());
        progress.advance(batch.rows().size());
    }

    public void write() {
        endProgress();
        accounts.requireAllStaged();
        CrashPoint.AFTER_STAGING.pass();
        requireNonNull(jumps).requireSourceBelow();
        requireAllSpelled();
        List<TableMapping> cleared = plan.tables().stream()
                .filter(TableImport::clears)
                .map(TableImport::destination)
                .toList();
        WriteCounts tally = new WriteCounts();
        if (shortTransactions != null) {
            requireNonNull(shaping).completeEarly();
            commitProvisionally();
            shortTransactions
                    .commitAllButTheLast(
                            plan.tables().stream().map(TableImport::destination).toList())
                    .forEach(tally::add);
        }
        if (!target.atomic() && !options.dryRun() && plan.tables().stream().anyMatch(table -> table.note() == null)) {
            commitProvisionally();
        }
        cleared.forEach(target.writer()::stageClearing);
        announceRules();
        target.writer().apply(mirror.settings().sourceWins(), mirror.report()).forEach(tally::add);
        requireNonNull(shaping).complete();
        jumps.move(options.dryRun());
        written = tally.counts();
    }

    /** The writer is asked for the other values that do not fit. All else that it finds may come of the rows left out. */
    private void requireAllSpelled() {
        List<Violation> blockers = new ArrayList<>();
        plan.tables().forEach(table -> blockers.addAll(table.respelling().blockers()));
        if (blockers.isEmpty()) {
            return;
        }
        try {
            target.writer().apply(false, line -> {});
        } catch (ViolationsException more) {
            more.blockers().stream()
                    .filter(blocker -> blocker.kind() == Violation.Kind.VALUE)
                    .forEach(blockers::add);
        }
        throw new ViolationsException(blockers, null);
    }

    /** A table with no changes of its own may still have kept rows, or references, that a parent's delete reaches. */
    private void announceRules() {
        plan.tables().stream()
                .map(TableImport::destination)
                .filter(destination -> destination.keep() != null
                        || !destination.missingParents().isEmpty())
                .forEach(destination -> target.writer().stage(destination, Operation.UPSERT, List.of()));
    }

    /** The ledger's entry for after the rows. */
    public Ledger.Entry entry() {
        Map<TableName, RowWriter.Counts> counts = written();
        return entries.complete(requireNonNull(shaping), requireNonNull(jumps), counts);
    }

    private Map<TableName, RowWriter.Counts> written() {
        if (written == null) {
            throw RowCountCheck.lost("the step write did not run");
        }
        return written;
    }

    public Outcome report(Instant began) {
        if (!goesOn) {
            return Outcome.done("Dry run: the rows cannot be tried before those definitions are changed. Pending: "
                    + Wording.count(plan.records(), "record") + ". Nothing was changed.");
        }
        return new ImportReport(mirror.report(), mirror.settings().pipeline().types(), plan, written())
                .print(began, options.dryRun());
    }

    public boolean copyDown() {
        return plan.backlog().copyDown();
    }

    public boolean carriesDocuments() {
        return plan.newest().catalog().engine().equals(Documents.ENGINE);
    }

    public boolean committedSomeRows() {
        return shortTransactions != null && shortTransactions.committed();
    }

    public void endProgress() {
        progress.close();
    }

    private TableImport table(TableName name) {
        return requireNonNull(tables.get(name));
    }
}
