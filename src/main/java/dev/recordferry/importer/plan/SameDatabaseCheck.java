package dev.recordferry.importer.plan;

import dev.recordferry.database.Database;
import dev.recordferry.database.ServerIdentity;
import dev.recordferry.model.FerryException;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a target that is the source, or that replication connects with the source. It only reads, and must be asked
 * before the target is opened, since opening may write.
 */
public final class SameDatabaseCheck {
    private final ImportContext mirror;

    /** Null until it was read; empty if the target does not exist yet. */
    private @Nullable List<ServerIdentity> target;

    private @Nullable ServerIdentity lastRead;

    public SameDatabaseCheck(ImportContext mirror) {
        this.mirror = mirror;
    }

    /** Compares the target with the server that the exporter last read. */
    public void check() {
        lastRead = mirror.runs().heartbeat().map(Heartbeat::origin).orElse(null);
        if (lastRead != null) {
            compare(lastRead, true);
        } else {
            mirror.runs().newest().ifPresent(this::check);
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
        mirror.runs().newest().ifPresent(this::check);
        if (lastRead == null) {
            mirror.sources().stream().flatMap(this::ifReachable).forEach(source -> compare(source, true));
        }
    }

    /** The exporter's own check reports a source that cannot be reached, and an importer's host need not reach it. */
    private Stream<ServerIdentity> ifReachable(Database source) {
        try {
            return source.origin(mirror.report()).stream();
        } catch (FerryException unreachable) {
            return Stream.empty();
        }
    }

    /** @param latest whether nothing newer is known of the source */
    private void compare(ServerIdentity source, boolean latest) {
        if (target == null) {
            target = mirror.database().origin(mirror.report()).stream().toList();
        }
        for (ServerIdentity origin : target) {
            objection(source, origin, latest).ifPresent(objection -> {
                throw new FerryException(
                        "The target " + mirror.settings().pipeline().database().describe() + " " + objection);
            });
        }
    }

    private Optional<String> objection(ServerIdentity source, ServerIdentity target, boolean latest) {
        String checkUrl = " Nothing was written there. Check recordferry.databases."
                + mirror.settings().pipeline().database().name() + ".url.";
        String setting = mirror.settings().pipeline().key() + ".restoredFromSource=true";
        boolean sameIdentity = source.sharesIdentityWith(target);
        if (source.sharesServerWith(target)) {
            return Optional.of("is the source itself: the database that the exporter reads." + checkUrl
                    + (mirror.settings().restoredFromSource()
                            ? " If it is a copy on another server, give that server an address or port of its own."
                            : ""));
        }
        if (target.replicates(source)
                || (target.replica() && (sameIdentity || (sharesChannel(source, target) && !importedBefore())))) {
            return Optional.of(
                    "is a replica of the source, or of the source's primary." + checkUrl
                            + " If it is to be a separate copy, end its replication first; on MariaDB, also empty its gtid_slave_pos.");
        }
        if (source.replicates(target) || (reaches(target.publishes(), source.subscribes()) && !importedBefore())) {
            return Optional.of("is the primary of the replica that the exporter reads, so it is the source." + checkUrl
                    + " If it is unrelated, it shares a server id or a replication slot's name with that primary: change its own."
                    + " If it is a physical copy, stop its own standbys for the first import.");
        }
        if (!mirror.settings().restoredFromSource()
                && (sameIdentity || (reaches(target.subscribes(), source.publishes()) && !importedBefore()))) {
            return Optional.of("has the source's identity, so it may be the source, its primary or a replica."
                    + checkUrl + " If it is a separate server that was restored from a copy of the source, set "
                    + setting + ".");
        }
        if (sameIdentity && source.server().isEmpty() && !importedBefore()) {
            return Optional.of("has the source's identity, and the runs do not say which server they were read from."
                    + checkUrl + " If it is a copy, export once with this version of RecordFerry, and import again.");
        }
        if (sameIdentity && latest && target.mayContinue(source) && !importedBefore()) {
            return Optional.of("has the source's identity and all that the last export read, so it may be the source"
                    + (source.replica() ? "'s primary." : " after a restart.") + checkUrl
                    + " If it is a copy, leave it running, export once more"
                    + (source.replica() ? " after the source has changed or from the primary" : "")
                    + ", and import again.");
        }
        return Optional.empty();
    }

    private static boolean sharesChannel(ServerIdentity source, ServerIdentity target) {
        return target.subscribes().keySet().stream()
                .anyMatch(channel -> source.publishes().containsKey(channel)
                        || source.subscribes().containsKey(channel));
    }

    /** Whether on some channel the first has come at least as far as the second. */
    private static boolean reaches(Map<String, Long> first, Map<String, Long> second) {
        return second.entrySet().stream()
                .anyMatch(channel -> first.getOrDefault(channel.getKey(), -1L) >= channel.getValue());
    }

    /** A ledger settles what is only a suspicion, so that a working target is not refused as its counters move. */
    private boolean importedBefore() {
        return mirror.database().readLedger(mirror.name()).entry().isPresent();
    }
}
