package dev.recordferry.importer.plan;

import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.database.Database;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a target that is the source, or its primary or replica. It only reads, and must run before the target is
 * opened, since opening may write.
 */
public final class SameDatabaseCheck {
    /** What the checks so far have found. */
    public enum Finding {
        /** The bucket has not described the source. */
        UNKNOWN,
        /** The target was refused, or its comparison has not ended well. */
        SUSPECT,
        SEPARATE
    }

    private final ImportContext context;
    private volatile Finding finding = Finding.UNKNOWN;

    /** Null until it was read; empty if the target does not exist yet. */
    private @Nullable List<ServerIdentity> target;

    private @Nullable ServerIdentity lastRead;
    private boolean hasLedger;

    public SameDatabaseCheck(ImportContext context) {
        this.context = context;
    }

    public Finding finding() {
        return finding;
    }

    /** Compares the target with the server that the exporter last read. */
    public void check() {
        // Another attempt at an import reads the target again.
        target = null;
        lastRead = context.runs().heartbeat().map(Heartbeat::origin).orElse(null);
        if (lastRead != null) {
            compare(lastRead, true);
        } else {
            context.runs().newest().ifPresent(this::check);
        }
    }

    /** For the run that is about to be imported, which may have been published after {@link #check()}. */
    public void check(Manifest run) {
        if (run.origin() != null) {
            compare(run.origin(), lastRead == null);
        } else if (lastRead == null) {
            compare(ServerIdentity.of(run.source()), true);
        }
    }

    /** Also asks the source itself, if its exporter is in the same settings and the bucket does not describe it yet. */
    public void checkWithExporters() {
        check();
        context.runs().newest().ifPresent(this::check);
        if (lastRead == null) {
            context.sources().stream().flatMap(this::ifReachable).forEach(source -> compare(source, true));
        }
    }

    /** The exporter's own check reports a source that cannot be reached, and an importer's host need not reach it. */
    private Stream<ServerIdentity> ifReachable(Database source) {
        try {
            return source.serverIdentity(context.report()).stream();
        } catch (FerryException unreachable) {
            return Stream.empty();
        }
    }

    /** @param latest whether nothing newer is known of the source */
    private void compare(ServerIdentity source, boolean latest) {
        finding = Finding.SUSPECT;
        if (target == null) {
            target =
                    context.database().serverIdentity(context.report()).stream().toList();
        }
        target.forEach(identity -> compare(source, identity, latest));
        finding = Finding.SEPARATE;
    }

    private void compare(ServerIdentity source, ServerIdentity target, boolean latest) {
        boolean restored = context.settings().restoredFromSource();
        boolean sameIdentity = source.sharesIdentityWith(target);
        if (source.sharesServerWith(target)) {
            String remedy = "If it is a copy on another server, give that server an address or port of its own.";
            throw refusal("is the source itself: the database that the exporter reads", restored ? remedy : "");
        }
        if (target.replicates(source)
                || (target.replica() && (sameIdentity || (sharesChannel(source, target) && !importedBefore())))) {
            throw refusal(
                    "is a replica of the source, or of the source's primary",
                    "If it is to be a separate copy, end its replication first; on MariaDB, also empty its gtid_slave_pos.");
        }
        if (source.replicates(target) || (reaches(target.publishes(), source.subscribes()) && !importedBefore())) {
            throw refusal(
                    "is the primary of the replica that the exporter reads, so it is the source",
                    "If it is unrelated, it shares a server id or a replication slot's name with that primary: change its own."
                            + " If it is a physical copy, stop its own standbys for the first import.");
        }
        if (!restored && (sameIdentity || (reaches(target.subscribes(), source.publishes()) && !importedBefore()))) {
            throw refusal(
                    "has the source's identity, so it may be the source, its primary or a replica",
                    "If it is a separate server that was restored from a copy of the source, set "
                            + context.settings().pipeline().key() + ".restoredFromSource=true.");
        }
        if (sameIdentity && source.server().isEmpty() && !importedBefore()) {
            throw refusal(
                    "has the source's identity, and the runs do not say which server they were read from",
                    "If it is a copy, export once with this version of RecordFerry, and import again.");
        }
        if (sameIdentity && latest && target.mayContinue(source) && !importedBefore()) {
            throw refusal(
                    "has the source's identity and all that the last export read, so it may be the source"
                            + (source.replica() ? "'s primary" : " after a restart"),
                    "If it is a copy, leave it running, export once more"
                            + (source.replica() ? " after the source has changed or from the primary" : "")
                            + ", and import again.");
        }
    }

    private FerryException refusal(String reason, String remedy) {
        DatabaseSettings database = context.settings().pipeline().database();
        return new FerryException(Problem.of("The target " + database.describe() + " " + reason)
                .remedy("Nothing was written there. Check recordferry.databases." + database.name() + ".url.")
                .remedy(remedy));
    }

    private static boolean sharesChannel(ServerIdentity source, ServerIdentity target) {
        return target.subscribes().keySet().stream()
                .anyMatch(channel -> source.publishes().containsKey(channel)
                        || source.subscribes().containsKey(channel));
    }

    /** Whether the first position is at or past the second on some replication channel. */
    private static boolean reaches(Map<String, Long> first, Map<String, Long> second) {
        return second.entrySet().stream()
                .anyMatch(channel -> first.getOrDefault(channel.getKey(), -1L) >= channel.getValue());
    }

    /** A ledger overrules a mere suspicion, so that a working target is not refused as its positions advance. */
    private boolean importedBefore() {
        hasLedger = hasLedger
                || context.database().readLedger(context.name()).entry().isPresent();
        return hasLedger;
    }
}
