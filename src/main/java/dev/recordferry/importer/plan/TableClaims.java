package dev.recordferry.importer.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.database.Ledger;
import dev.recordferry.database.Target;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.codec.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets only one importer write each table of a target, since a second could put an older value over a newer one. An
 * importer lists its tables in its ledger entry, and commits that list before it writes to them.
 *
 * <p>An entry of the first release has no list, so the tables that had its last run stand for one. They keep out only
 * an importer that is new to the table: of two that have both written it, one may be a name that is no longer used.
 */
public final class TableClaims {
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(200);

    private final ImportContext mirror;
    private final Target target;
    private final SchemaTranslation translation;
    private final ImporterState.Claims wanted;
    private final Optional<Ledger.Entry> stored;
    private ImporterState position;

    /** @param stored this importer's entry, even if that holds only claims */
    public TableClaims(
            ImportContext mirror,
            Target target,
            Optional<Ledger.Entry> stored,
            Manifest newest,
            SchemaTranslation translation) {
        this.mirror = mirror;
        this.target = target;
        this.translation = translation;
        this.wanted = ImporterState.Claims.of(selected(mirror, newest), translation);
        this.stored = stored;
        this.position = stored.map(ImporterState::of).orElse(ImporterState.fresh(false));
    }

    /** Whether an entry claims exactly the tables that the settings take. It asks the target nothing. */
    public static boolean current(ImportContext mirror, Ledger.Entry entry, Manifest newest) {
        ImporterState.Claims claims = ImporterState.of(entry).claims();
        return claims != null && claims.sources().equals(selected(mirror, newest));
    }

    private static List<TableName> selected(ImportContext mirror, Manifest newest) {
        return ImportPlan.selected(newest, mirror.settings()).stream()
                .map(Table::name)
                .toList();
    }

    /** Fails if another importer has claimed a table that this one takes. */
    public void requireFree() {
        Map<String, List<TableName>> conflicts = conflicts();
        if (!conflicts.isEmpty()) {
            List<String> messages = new ArrayList<>();
            conflicts.forEach((other, tables) -> messages.add(explain(other, tables)));
            throw new FerryException(String.join("\n", messages));
        }
    }

    /** Gives up the tables that it no longer takes, even if it is then refused others, so that two importers can swap. */
    public void release(String stream) {
        ImporterState.Claims held = position.claims();
        if (held != null && !Set.copyOf(wanted.targets()).containsAll(held.targets())) {
            Set<TableName> own = Set.copyOf(held.targets());
            position = position.claiming(ImporterState.Claims.of(
                    wanted.sources().stream()
                            .filter(name -> own.contains(translation.nameOf(name)))
                            .toList(),
                    translation));
            commit(position, stream);
        }
    }

    /**
     * Commits claims to the tables that it takes, and releases the others. Of two importers that claim a table at once,
     * at least one then sees the other's claim. It withdraws its own, and looks again after a random pause.
     */
    public void take(String stream) {
        release(stream);
        requireFree();
        if (wanted.equals(position.claims())) {
            return;
        }
        target.rollback();
        commit(position.claiming(wanted), stream);
        while (!conflicts().isEmpty()) {
            commit(stored.isPresent() ? position : position.claiming(ImporterState.Claims.NONE), stream);
            LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(LONGEST_PAUSE.toNanos()));
            requireFree();
            commit(position.claiming(wanted), stream);
        }
    }

    /** Keeps the rest of the ledger as it is, the last failure included. */
    private void commit(ImporterState claiming, String stream) {
        Ledger ledger = target.ledger();
        Optional<Ledger.Failure> failure = ledger.read().failure();
        ledger.write(
                stored.map(old -> new Ledger.Entry(old.stream(), old.run(), old.importedAt(), Json.write(claiming)))
                        .orElseGet(() -> claiming.entry(stream, 0)));
        failure.ifPresent(ledger::write);
        target.commit();
    }

    private Map<String, List<TableName>> conflicts() {
        Set<TableName> own = Set.copyOf(claimed(position));
        Map<String, List<TableName>> conflicts = new TreeMap<>();
        target.ledger()
                .others()
                .forEach((name, details) -> read(details).ifPresent(other -> {
                    Set<TableName> theirs = Set.copyOf(claimed(other));
                    List<TableName> shared = wanted.targets().stream()
                            .filter(table -> theirs.contains(table) && (other.claims() != null || !own.contains(table)))
                            .toList();
                    if (!shared.isEmpty()) {
                        conflicts.put(name, shared);
                    }
                }));
        return conflicts;
    }

    private List<TableName> claimed(ImporterState of) {
        if (of.claims() != null) {
            return of.claims().targets();
        }
        long last = of.tables().stream()
                .mapToLong(ImporterState.TableNote::run)
                .max()
                .orElse(0);
        return of.tables().stream()
                .filter(note -> !note.departed() && (note.loading() || note.run() == last))
                .map(note -> translation.nameOf(note.name()))
                .toList();
    }

    /** An importer whose entry is damaged cannot import, so it holds no table. */
    private static Optional<ImporterState> read(String details) {
        try {
            return Optional.of(Json.read(details.getBytes(UTF_8), ImporterState.class));
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    private String explain(String other, List<TableName> tables) {
        String renamed = stored.isPresent()
                ? ""
                : "\nIf %s was renamed to %s, run this on the target, and the import goes on where it was:\n  %s"
                        .formatted(other, mirror.name(), target.ledger().renameStatement(other));
        return """
                The importer %1$s already writes %2$s in %3$s. A second importer could put older values over newer ones.
                To leave a table to %1$s, add it to %4$s.excludedTypes.
                To move a table here, add it to the excludedTypes of %1$s and run `import %1$s`, then `import %5$s --adopt`.%6$s
                If %1$s is retired, run this on the target, then `import %5$s --adopt`:
                  %7$s""".formatted(
                        other,
                        Wording.list(tables),
                        mirror.settings().pipeline().database().describe(),
                        mirror.settings().pipeline().key(),
                        mirror.name(),
                        renamed,
                        target.ledger().deleteStatement(other));
    }
}
