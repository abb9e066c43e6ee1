package dev.recordferry.importer.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.stream.DataFile;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import dev.recordferry.stream.TableRun;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Which files of which runs a target needs. It walks back from the newest run until every table has reached its
 * position, or a run that holds it whole.
 */
public final class PendingRuns {
    /** What one table needs. */
    public static final class Need {
        private final long position;
        private final boolean loading;
        private boolean reload;
        private boolean resent;
        private boolean replaced;
        private long from;

        /**
         * @param position the last run that it has had; or -1 for the newest whole content, whichever run has it
         * @param loading whether it needs whole content, from the run after its position
         */
        Need(long position, boolean loading) {
            this.position = position;
            this.loading = loading;
            this.from = position + 1;
        }

        /** Asks for all its rows again, beside the deletes since its position. */
        Need reload() {
            reload = true;
            return this;
        }

        /** Whether the files hold all its rows, and the target's other rows are to go. */
        boolean replaced() {
            return replaced;
        }

        /** The oldest run that it takes anything from. */
        long from() {
            return from;
        }

        public boolean loading() {
            return loading;
        }
    }

    private final Runs runs;
    private final Manifest newest;
    private final List<PendingRun> pending = new ArrayList<>();
    private boolean copyDown;

    private PendingRuns(Runs runs, Manifest newest) {
        this.runs = runs;
        this.newest = newest;
    }

    /**
     * @param copyDownRun the run that a target starts from after a copy-down; else 0
     * @param resync whether only whole content will do
     */
    static PendingRuns of(
            Runs runs,
            Manifest newest,
            Map<TableName, Need> needs,
            long copyDownRun,
            boolean resync,
            Consumer<Manifest> visit) {
        PendingRuns backlog = new PendingRuns(runs, newest);
        Map<TableName, Need> open = new HashMap<>(needs);
        open.values().removeIf(need -> need.position >= newest.run() && !need.reload);
        for (Manifest manifest = newest; !open.isEmpty(); ) {
            visit.accept(manifest);
            backlog.take(manifest, open, copyDownRun, resync);
            if (!open.isEmpty()) {
                Manifest later = manifest;
                manifest = runs.before(later).orElseThrow(() -> backlog.gap(later.run() - 1, open));
            }
        }
        return backlog;
    }

    /**
     * The run that a copy-down of this date starts from: the oldest that is not older. Nothing if the newest is.
     */
    public static Optional<Manifest> firstSince(Runs runs, Manifest newest, Instant date) {
        Optional<Manifest> first = Optional.empty();
        Optional<Manifest> next = Optional.of(newest);
        while (next.isPresent() && !next.get().time().isBefore(date)) {
            first = next;
            next = first.get().run() == newest.firstRun() ? Optional.empty() : runs.before(first.get());
        }
        return first;
    }

    /** Newest first. */
    public List<PendingRun> runs() {
        return pending;
    }

    /** Whether some table starts from rows that were put there by other means. */
    public boolean copyDown() {
        return copyDown;
    }

    private void take(Manifest manifest, Map<TableName, Need> open, long copyDownRun, boolean resync) {
        Map<TableName, TableRun> parts = manifest.byTable();
        Map<TableName, List<String>> keys =
                manifest.catalog().tables().stream().collect(toMap(Table::name, Table::key));
        List<PendingFile> files = new ArrayList<>();
        boolean first = manifest.run() == manifest.firstRun();
        for (TableName table : List.copyOf(open.keySet())) {
            Need need = requireNonNull(open.get(table));
            TableRun part = parts.get(table);
            if (part == null) {
                open.remove(table);
                continue;
            }
            boolean whole = manifest.full() || part.mode() != TableRun.Mode.CHANGES;
            boolean last = first
                    || part.mode() == TableRun.Mode.REPLACE
                    || (need.position < 0 ? whole : manifest.run() <= need.position + 1 && (whole || !need.reload));
            boolean fromCopy = last && (manifest.run() == copyDownRun || (need.loading && !whole));
            if ((fromCopy && resync) || (last && need.reload && !whole)) {
                throw new FerryException("There is no full run to start again from. Run `export --full` first.");
            }
            boolean onlyNewer = manifest.run() == copyDownRun && part.mode() != TableRun.Mode.REPLACE;
            for (DataFile file : part.files()) {
                // Upserts from before a resend are all overridden, and may have other columns.
                boolean wanted = switch (file.operation()) {
                    case UPSERT -> !need.resent;
                    case UNCHANGED -> !need.resent && (need.reload || (last && need.loading));
                    case DELETE -> manifest.run() > need.position;
                };
                if (wanted) {
                    files.add(new PendingFile(table, manifest.run(), file, requireNonNull(keys.get(table)), onlyNewer));
                }
            }
            need.resent |= part.mode() != TableRun.Mode.CHANGES || (need.reload && whole);
            need.reload &= !whole;
            need.replaced |= (part.mode() == TableRun.Mode.REPLACE && manifest.run() > need.position)
                    || (need.resent && requireNonNull(keys.get(table)).isEmpty());
            need.from = manifest.run();
            copyDown |= fromCopy;
            if (last) {
                open.remove(table);
            }
        }
        pending.add(new PendingRun(manifest.stream(), manifest.run(), files));
    }

    private FerryException gap(long run, Map<TableName, Need> open) {
        Manifest.FullRun full = newest.newestFull();
        boolean usable = full != null && full.run() > run;
        boolean onlyNew = open.values().stream().allMatch(need -> need.position < 0 || need.reload);
        String remedy = usable
                ? "Start again from run " + requireNonNull(full).run() + " with `import --resync`."
                : "Run `export --full`, and then `import" + (onlyNew ? "" : " --resync") + "`.";
        return new FerryException("Run " + run + " has expired or is missing (" + runs.locate(run)
                + "), and it is needed for " + Wording.list(new TreeSet<>(open.keySet())) + ". " + remedy);
    }
}
