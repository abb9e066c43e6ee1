package dev.recordferry.exporter.plan;

import static java.util.Comparator.naturalOrder;

import dev.recordferry.database.ServerIdentity;
import dev.recordferry.database.Snapshot;
import dev.recordferry.model.FerryException;
import dev.recordferry.stream.Heartbeat;
import dev.recordferry.stream.Manifest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The source's identity and time, as a manifest or a heartbeat records them.
 *
 * @param asOf the latest time up to which the snapshot is known to hold every commit
 * @param unchangedUntil as in the manifest
 */
public record SourcePosition(
        String identity,
        ServerIdentity origin,
        Instant asOf,
        @Nullable Instant unchangedUntil) {
    /** The stream was taken from another database. */
    public static final class OtherDatabaseException extends FerryException {
        private static final long serialVersionUID = 1L;

        private OtherDatabaseException(String what, String remedy) {
            super(what, remedy);
        }
    }

    /** Throws unless the snapshot is of the previous run's database, and at least as new as that run. */
    public static SourcePosition requireNotBehind(Snapshot snapshot, RunPlan plan, ExportContext context) {
        ServerIdentity origin = snapshot.serverIdentity();
        Optional<Instant> replayed = snapshot.asOf(plan.time())
                .map(time -> time.isAfter(plan.time()) ? plan.time() : time.truncatedTo(ChronoUnit.MILLIS));
        Manifest previous = plan.previous();
        if (previous == null) {
            return new SourcePosition(snapshot.identity(), origin, replayed.orElse(plan.time()), null);
        }
        String database =
                "The database " + context.settings().pipeline().database().describe();
        if (!previous.source().equals(snapshot.identity())) {
            throw new OtherDatabaseException(
                    database + " is not the one that run " + previous.run() + " was taken from",
                    "Check its URL and the pathPrefix. If the source really was replaced, begin a new stream with `export --restart`.");
        }
        Optional<Heartbeat> beat = context.runs().heartbeatOf(previous.stream(), previous.run());
        // The first release recorded no position, so only the time can be compared.
        boolean behind = Optional.ofNullable(previous.origin())
                .or(() -> beat.map(Heartbeat::origin))
                .map(origin::isBehind)
                .orElseGet(() -> origin.replica()
                        && replayed.filter(previous.time()::isAfter).isPresent());
        if (behind) {
            throw new FerryException(
                    database + " is in an older state than run " + previous.run()
                            + " was taken from, so an export would undo newer changes on the target",
                    "Nothing was published."
                            + (origin.replica()
                                    ? " It is a replica: check that its replication is running, and export again once it has caught up."
                                    : "")
                            + " If the source was restored to an earlier point, or lost commits in a crash or failover, run `export --restart` and then `import --resync`.");
        }
        // A snapshot that is not behind the heartbeat's position holds every commit up to the heartbeat's time.
        Optional<Instant> confirmed = beat.filter(last -> last.origin() != null && !origin.isBehind(last.origin()))
                .map(Heartbeat::time);
        Instant asOf = Stream.of(replayed, confirmed, Optional.of(previous.time()))
                .flatMap(Optional::stream)
                .filter(time -> !time.isAfter(plan.time()))
                .max(naturalOrder())
                .orElse(plan.time());
        Instant unchangedUntil =
                beat.map(Heartbeat::time).filter(previous.time()::isBefore).orElse(null);
        return new SourcePosition(snapshot.identity(), origin, asOf, unchangedUntil);
    }
}
