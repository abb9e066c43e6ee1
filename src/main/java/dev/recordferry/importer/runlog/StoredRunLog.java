package dev.recordferry.importer.runlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.Ledger.RunTable;
import dev.recordferry.database.Ledger.RunTable.Item;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runlog.ActiveRun;
import dev.recordferry.model.runlog.RunEntry;
import dev.recordferry.model.runlog.RunLog;
import dev.recordferry.model.runlog.RunTracker;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.stream.codec.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the table of runs holds for one importer. The {@link Index} lists the runs in brief, so that an import rewrites
 * little however many tables there are; each run's {@link Changes} and each import under way have an item of their own.
 * An item that is damaged counts as absent.
 */
public final class StoredRunLog {
    private static final int FORMAT = 1;
    private static final RunTable.Key INDEX = new RunTable.Key("index", "");
    private static final String CHANGES = "changes";
    private static final String ACTIVE = "active";
    private static final Set<String> BEFORE_LOCK = Set.of(RunTracker.STARTING, ImportRecorder.LOCKING);

    /** For how long imports that have nothing to do leave the stored times as they are. */
    private static final Duration IDLE_PAUSE = Duration.ofSeconds(30);

    /**
     * Only the holder of the importer's lock writes it.
     *
     * @param checked a digest of the bucket's and the target's addresses when the target last proved not to be the source
     * @param entries without their tables and definitions
     */
    public record Index(
            int format,
            @Nullable String checked,
            @Nullable Instant lastAttempt,
            @Nullable Instant nextDue,
            List<RunEntry> entries) {}

    /** What one run changed. */
    public record Changes(List<Outcome.TableResult> tables, List<String> definitions) {
        static final Changes NONE = new Changes(List.of(), List.of());
    }

    private Index index = new Index(FORMAT, null, null, null, List.of());
    private final Map<RunTable.Key, Changes> changes = new HashMap<>();
    private final Map<RunTable.Key, ActiveRun> active = new HashMap<>();

    private StoredRunLog(List<Item> items) {
        for (Item item : items) {
            byte[] json = item.content().getBytes(UTF_8);
            if (item.key().equals(INDEX)) {
                if (Json.formatOf(json) > FORMAT) {
                    throw new FerryException(
                            "A newer RecordFerry has written the target's " + RunTable.NAME, "Upgrade this one.");
                }
                index = parse(json, Index.class).orElse(index);
            } else if (item.key().kind().equals(CHANGES)) {
                parse(json, Changes.class).ifPresent(found -> changes.put(item.key(), found));
            } else {
                parse(json, ActiveRun.class).ifPresent(found -> active.put(item.key(), found));
            }
        }
    }

    private static <T> Optional<T> parse(byte[] json, Class<T> type) {
        try {
            return Optional.of(Json.read(json, type));
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    /** All but the runs' changes. */
    static StoredRunLog readIndex(RunTable table) {
        return new StoredRunLog(table.read(List.of(INDEX.kind(), ACTIVE)));
    }

    /** Reads an importer's runs without waiting for, or writing, anything. */
    public static RunLog read(ImportContext context) {
        Ledger.Contents ledger = context.database().readLedger(context.name());
        return context.queryRunTable(table -> new StoredRunLog(table.read(List.of(INDEX.kind(), ACTIVE, CHANGES)))
                        .toRunLog(ledger, table.needsRecovery()))
                .orElse(RunLog.EMPTY);
    }

    /** The ledger says whether a failure is still current, since it does so even where no run could be recorded. */
    private RunLog toRunLog(Ledger.Contents ledger, boolean needsRecovery) {
        Instant now = Instant.now();
        Optional<Ledger.Entry> applied = ImporterState.lastImport(ledger);
        List<ActiveRun> underWay = new ArrayList<>(active.values());
        if (needsRecovery && underWay.isEmpty() && ledger.failure().isEmpty()) {
            applied.map(UnrecordedImports::changingTables).ifPresent(underWay::add);
        }
        // Later imports wait for the first one that is still alive.
        Optional<ActiveRun> shown = underWay.stream()
                .min(comparing((ActiveRun run) -> run.interrupted(now)).thenComparing(ActiveRun::began));
        List<ActiveRun> killed =
                underWay.stream().filter(run -> run.interrupted(now)).toList();
        // One that is alive records its own commit.
        boolean alive = killed.size() < underWay.size();
        List<RunEntry> unrecorded = UnrecordedImports.find(index.entries(), applied.filter(commit -> !alive), killed);
        List<RunEntry> entries = Stream.concat(index.entries().stream(), unrecorded.stream())
                .map(entry -> with(entry, changes.getOrDefault(changesKey(entry), Changes.NONE)))
                .toList();
        // An importer that is killed and restarted in every run must not seem to be merely running.
        Optional<RunEntry> current = ledger.failure()
                .map(failed -> entries.stream()
                        .filter(entry ->
                                !entry.result().good() && failureTime(entry).equals(failed.at()))
                        .findFirst()
                        .orElseGet(() -> entryOf(failed)))
                .or(() -> unrecorded.stream().filter(entry -> alive).findFirst());
        return new RunLog(entries, shown.orElse(null), current.orElse(null), index.lastAttempt(), index.nextDue());
    }

    /** The time that the ledger's failure has, if it is this entry's. */
    static Instant failureTime(RunEntry entry) {
        return entry.ended().truncatedTo(ChronoUnit.MILLIS);
    }

    boolean exists() {
        return index.lastAttempt() != null;
    }

    boolean wasChecked(String addresses) {
        return addresses.equals(index.checked());
    }

    /**
     * Whether an import with nothing to do need not be stored: the last one was stored just now, and the schedule, if
     * there is one, brings another soon.
     */
    boolean isCurrent(@Nullable Instant nextDue) {
        Instant stored = index.lastAttempt();
        if (stored == null || !active.isEmpty() || (nextDue == null) != (index.nextDue() == null)) {
            return false;
        }
        Instant limit = stored.plus(IDLE_PAUSE);
        return Instant.now().isBefore(limit)
                && (nextDue == null || nextDue.isBefore(limit) || nextDue.equals(index.nextDue()));
    }

    /**
     * Stores a run that has ended, and removes the imports under way. The caller holds the importer's lock, so those
     * were killed, or are waiting and will store themselves again.
     *
     * @param before the ledger's entry as this import found it
     * @param checked null to keep the stored one
     */
    void append(
            RunTable table,
            RunEntry entry,
            Optional<Ledger.Entry> before,
            @Nullable String checked,
            @Nullable Instant nextDue) {
        List<RunEntry> entries = index.entries();
        for (RunEntry unrecorded : UnrecordedImports.find(entries, before, killedBefore(entry))) {
            entries = RunLog.append(entries, unrecorded);
        }
        entries = RunLog.append(entries, with(entry, Changes.NONE));

        Set<Instant> kept = entries.stream().map(RunEntry::began).collect(toSet());
        Stream<RunTable.Key> expired = index.entries().stream()
                .filter(old -> old.lastRun() > 0 && !kept.contains(old.began()))
                .map(StoredRunLog::changesKey);
        List<Item> written = new ArrayList<>();
        if (entry.lastRun() > 0) {
            written.add(new Item(changesKey(entry), Json.write(new Changes(entry.tables(), entry.definitions()))));
        }
        Index next = new Index(FORMAT, checked == null ? index.checked() : checked, entry.ended(), nextDue, entries);
        written.add(new Item(INDEX, Json.write(next)));
        table.write(Stream.concat(expired, active.keySet().stream()).toList(), written);
    }

    /** One that had the lock before this import began, and has been silent since, need not be a minute old to count. */
    private List<ActiveRun> killedBefore(RunEntry entry) {
        return active.values().stream()
                .filter(run -> !run.began().equals(entry.began()))
                .filter(run -> run.interrupted(entry.ended())
                        || (!BEFORE_LOCK.contains(run.phase())
                                && run.refreshed().isBefore(entry.began())))
                .toList();
    }

    static void writeActive(RunTable table, ActiveRun run) {
        table.write(List.of(), List.of(new Item(activeKey(run.began()), Json.write(run))));
    }

    static void removeActive(RunTable table, Instant began) {
        table.write(List.of(activeKey(began)), List.of());
    }

    private static RunTable.Key activeKey(Instant began) {
        return new RunTable.Key(ACTIVE, began.toString());
    }

    private static RunTable.Key changesKey(RunEntry entry) {
        return new RunTable.Key(CHANGES, entry.began().toString());
    }

    private static RunEntry entryOf(Ledger.Failure failure) {
        return RunEntry.failed(failure.at(), failure.at(), List.of(Problem.decode(failure.message())));
    }

    private static RunEntry with(RunEntry entry, Changes changes) {
        return entry.withChanges(changes.tables(), changes.definitions());
    }
}
