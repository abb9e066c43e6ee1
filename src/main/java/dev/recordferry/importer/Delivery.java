package dev.recordferry.importer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.config.PipelineSettings;
import dev.recordferry.database.Blocker;
import dev.recordferry.database.Destination;
import dev.recordferry.database.Documents;
import dev.recordferry.database.Ledger;
import dev.recordferry.database.RowsDoNotFit;
import dev.recordferry.database.Tally;
import dev.recordferry.database.Target;
import dev.recordferry.database.Writer;
import dev.recordferry.model.Batch;
import dev.recordferry.model.CrashPoint;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.FirstFailure;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.OlderRows;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Outcome;
import dev.recordferry.model.Report;
import dev.recordferry.model.Row;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Words;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.stream.DataFileReader;
import dev.recordferry.stream.Manifest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rows of the pending runs on their way into the target. It counts them in and out. */
final class Delivery {
    private final Mirror mirror;
    private final ImportOptions options;
    private final Target target;
    private final Optional<Ledger.Entry> before;
    private final ImportPlan plan;
    private final Scratch scratch;
    private final FirstFailure failure;
    private final Map<TableName, TableImport> tables;
    private final Set<Long> lacking = ConcurrentHashMap.newKeySet();
    private final Set<PendingFile> unread = ConcurrentHashMap.newKeySet();
    private final AtomicLong unstaged = new AtomicLong();
    private @Nullable ShortTransactions shortTransactions;
    private Report.Progress progress = rows -> {};
    private @Nullable Shaping shaping;
    private @Nullable SequenceJumps jumps;
    private boolean goesOn = true;
    private volatile boolean surplusFound;
    private @Nullable Map<TableName, Writer.Counts> written;

    Delivery(
            Mirror mirror,
            ImportOptions options,
            Target target,
            Optional<Ledger.Entry> before,
            ImportPlan plan,
            Scratch scratch,
            FirstFailure failure) {
        this.mirror = mirror;
        this.options = options;
        this.target = target;
        this.before = before;
        this.plan = plan;
        this.scratch = scratch;
        this.failure = failure;
        this.tables =
                plan.tables().stream().collect(toMap(table -> table.source().name(), table -> table));

        for (PendingRun run : plan.backlog().runs()) {
            lacking.add(run.run());
            unread.addAll(run.files());
        }
    }

    void prepare() {
        target.configure(mirror.settings().fireTriggers(), options.dryRun());
        shaping = new Shaping(mirror, plan, target.definitions(), options.dryRun());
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
            jumps = new SequenceJumps(mirror, plan, target, options.resync());
            progress = mirror.report().progress("Loading", plan.records());
        }
    }

    /** Notes which tables were taken on and created, with no progress, so that a crash after this leads to a replay. */
    private void commitProvisionally() {
        Position old = plan.position();
        Map<TableName, Position.TableNote> notes = new TreeMap<>(old.byTable());
        plan.tables().forEach(table -> notes.put(table.source().name(), table.provisionalNote()));
        Position position = new Position(
                Position.FORMAT,
                old.attempt(),
                old.time(),
                old.beganEmpty(),
                old.definitions(),
                old.sequenceGap(),
                List.copyOf(notes.values()),
                old.jumps());
        target.ledger()
                .write(position.entry(
                        before.map(Ledger.Entry::stream).orElse(plan.newest().stream()),
                        before.map(Ledger.Entry::run).orElse(0L)));
        target.commit();
    }

    /** False for a dry run that cannot see the rows without changing definitions. */
    boolean goesOn() {
        return goesOn;
    }

    List<PendingRun> pendingRuns() {
        return plan.backlog().runs();
    }

    boolean lacks(long run) {
        return lacking.contains(run);
    }

    /** Returns false if the target has had this run, or this import has taken it already. */
    boolean claim(long run) {
        return lacking.remove(run);
    }

    List<Stretch> stretches(PendingRun run) {
        return Stretch.of(run, name -> table(name).existing().isEmpty());
    }

    Batches read(Stretch stretch) {
        TableImport table = table(stretch.first().table());
        Operation operation = stretch.first().deletes() ? Operation.DELETE : Operation.UPSERT;
        Layout layout = operation.layout(table.source());
        PipelineSettings pipeline = mirror.settings().pipeline();
        Predicate<Row> older = pipeline.earliestDate() == null
                ? row -> false
                : OlderRows.of(
                        table.source(), pipeline.timestampColumn(), pipeline.earliestDate(), pipeline.timeZone());
        LineReader lines = stretch.read(file -> table.newestOnly(
                        file,
                        DataFileReader.open(mirror.runs().storage(), file.file(), file.layout(table.source()), scratch),
                        older)
                .thenRun(() -> unread.remove(file)));
        return new Batches(CurrentRows.attach(
                failure.batches(layout, operation, lines, 0, unstaged::addAndGet), target.writer(), table));
    }

    /** For each table with no key whose rows are to be replaced, one delete with an empty key. */
    Batches clearings() {
        List<Batch> batches = plan.tables().stream()
                .filter(table -> table.clears() && table.existing().isPresent())
                .map(table -> new Batch(
                        table.source().name(),
                        Operation.DELETE,
                        List.of(new Row(Layout.ofKeys(table.source()), new byte[0])),
                        0))
                .toList();
        unstaged.addAndGet(batches.size());
        return new Batches(batches.iterator());
    }

    Batches surplus() {
        requireAllRead();
        Iterator<TableImport> left = plan.tables().iterator();
        AtomicReference<Iterator<Batch>> batches = new AtomicReference<>(Collections.emptyIterator());
        return new Batches(failure.until(() -> {
            while (!requireNonNull(batches.get()).hasNext()) {
                if (!left.hasNext()) {
                    surplusFound = true;
                    return null;
                }
                TableImport table = left.next();
                table.surplus(target.writer())
                        .ifPresent(keys -> batches.set(failure.batches(
                                Layout.ofKeys(table.source()), Operation.DELETE, keys, 0, unstaged::addAndGet)));
            }
            return requireNonNull(batches.get()).next();
        }));
    }

    void stage(Batch batch) {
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
        unstaged.addAndGet(-batch.rows().size());
        progress.advance(batch.rows().size());
    }

    void write() {
        endProgress();
        requireAllRead();
        if (unstaged.get() != 0 || !surplusFound) {
            throw lost(
                    surplusFound
                            ? Words.count(Math.abs(unstaged.get()), "row")
                                    + (unstaged.get() > 0
                                            ? " went into the route and did not come out"
                                            : " came out twice")
                            : "the step findSurplus did not run");
        }
        CrashPoint.AFTER_STAGING.pass();
        requireNonNull(jumps).requireSourceBelow();
        requireAllSpelled();
        List<Destination> cleared = plan.tables().stream()
                .filter(TableImport::clears)
                .map(TableImport::destination)
                .toList();
        Tally tally = new Tally();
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
        List<Blocker> blockers = new ArrayList<>();
        plan.tables().forEach(table -> blockers.addAll(table.respelling().blockers()));
        if (blockers.isEmpty()) {
            return;
        }
        try {
            target.writer().apply(false, line -> {});
        } catch (RowsDoNotFit more) {
            more.blockers().stream()
                    .filter(blocker -> blocker.kind() == Blocker.Kind.VALUE)
                    .forEach(blockers::add);
        }
        throw new RowsDoNotFit(blockers, null);
    }

    /** A table with no changes of its own may still have kept rows, or references, that a parent's delete reaches. */
    private void announceRules() {
        plan.tables().stream()
                .map(TableImport::destination)
                .filter(destination -> destination.keep() != null
                        || !destination.missingParents().isEmpty())
                .forEach(destination -> target.writer().stage(destination, Operation.UPSERT, List.of()));
    }

    private void requireAllRead() {
        if (!unread.isEmpty()) {
            throw lost("the file " + unread.iterator().next() + " was not read to its end");
        }
    }

    private static FerryException lost(String what) {
        return new FerryException("The import does not add up: " + what + ". Check your edits in routes/:"
                + " a step must pass each batch on once, and leave a row out by calling its drop().");
    }

    /** The ledger's entry for after the rows. */
    Ledger.Entry entry() {
        if (written == null) {
            throw lost("the step write did not run");
        }
        Manifest newest = plan.newest();
        Map<TableName, Position.TableNote> notes = new TreeMap<>();
        for (Position.TableNote note : plan.position().tables()) {
            // A table that left the source comes back as a replacement, if ever, so it needs none of the runs between.
            boolean departed = newest.departed().contains(note.name());
            long run = departed ? newest.run() : options.resync() ? Position.TableNote.STALE : note.run();
            notes.put(note.name(), requireNonNull(shaping).updated(note.at(run, departed)));
        }
        for (TableImport table : plan.tables()) {
            notes.put(
                    table.source().name(),
                    table.finalNote(
                            newest.run(),
                            written.getOrDefault(table.targetName(), Writer.Counts.NONE),
                            plan.createsTables()));
        }
        return new Position(
                        Position.FORMAT,
                        newest.attempt(),
                        newest.time(),
                        plan.position().beganEmpty(),
                        requireNonNull(shaping).digest(),
                        mirror.settings().sequenceGap(),
                        List.copyOf(notes.values()),
                        requireNonNull(jumps).jumps())
                .entry(newest.stream(), newest.run());
    }

    Outcome report(Instant began) {
        if (!goesOn) {
            return Outcome.done("Dry run: the rows cannot be tried before those definitions are changed. Pending: "
                    + Words.count(plan.records(), "record") + ". Nothing was changed.");
        }
        if (written == null) {
            throw lost("the step write did not run");
        }
        return new ImportReport(mirror.report(), mirror.settings().pipeline().types(), plan, written)
                .print(began, options.dryRun());
    }

    boolean copyDown() {
        return plan.backlog().copyDown();
    }

    boolean carriesDocuments() {
        return plan.newest().catalog().engine().equals(Documents.ENGINE);
    }

    boolean committedSomeRows() {
        return shortTransactions != null && shortTransactions.committed();
    }

    void endProgress() {
        progress.close();
    }

    private TableImport table(TableName name) {
        return requireNonNull(tables.get(name));
    }
}
