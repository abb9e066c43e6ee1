package dev.recordferry.database;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.recordferry.model.Digest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Which server a database is on, how it replicates, and its position. It is published with each run, so every name in
 * it is a {@link Digest}.
 *
 * @param identity of the database. Its physical replicas and copies may share it.
 * @param lineage for an engine whose identity is unreliable: one entry in common means the same database, or a physical
 *     replica or copy of it
 * @param server among databases of one identity or lineage, one entry in common means the same server
 * @param replica whether it is applying another server's changes
 * @param upstream the {@code identity} or a {@code server} entry of each database that it is known to replicate
 * @param publishes the replication channels on which it sends changes, with their positions. Unrelated servers may give
 *     their channels the same name.
 * @param subscribes the channels from which it has received changes, with their positions
 * @param position counters that decrease only if the database is restored to an earlier state
 * @param uptime for an engine whose servers have no id that survives a restart
 */
public record ServerIdentity(
        String identity,
        List<String> lineage,
        List<String> server,
        boolean replica,
        List<String> upstream,
        Map<String, Long> publishes,
        Map<String, Long> subscribes,
        Map<String, Long> position,
        @Nullable Uptime uptime) {

    /**
     * When the server was started and when it was read, both by its own clock, and whether it was a physical standby.
     */
    public record Uptime(Instant started, Instant read, boolean standby) {}

    /** A heartbeat has no checksum, so its JSON may lack any member. */
    public ServerIdentity {
        identity = requireNonNullElse(identity, "");
        publishes = requireNonNullElse(publishes, Map.of());
        subscribes = requireNonNullElse(subscribes, Map.of());
        position = requireNonNullElse(position, Map.of());
    }

    public static ServerIdentity of(String identity) {
        return new Builder(identity).build();
    }

    /** Whether the other is this database, or a physical replica or copy of it. */
    public boolean sharesIdentityWith(ServerIdentity other) {
        return lineage.isEmpty()
                ? identity.equals(other.identity)
                : lineage.stream().anyMatch(other.lineage::contains);
    }

    public boolean sharesServerWith(ServerIdentity other) {
        return sharesIdentityWith(other) && server.stream().anyMatch(other.server::contains);
    }

    /** Whether this is known to replicate the other. */
    public boolean replicates(ServerIdentity other) {
        return upstream.contains(other.identity)
                || (sharesIdentityWith(other) && upstream.stream().anyMatch(other.server::contains));
    }

    /** Whether this is an older state of a database than the other is. */
    public boolean isBehind(ServerIdentity other) {
        return position.entrySet().stream()
                .anyMatch(counter -> counter.getValue() < other.position.getOrDefault(counter.getKey(), 0L));
    }

    /**
     * For a database with the other's identity: whether it may be the other after a restart, or the other's primary.
     * Neither of those is ever behind the other, and a restart comes after the other was read.
     */
    public boolean mayContinue(ServerIdentity other) {
        return uptime != null
                && other.uptime != null
                && !isBehind(other)
                && (other.uptime.standby() || uptime.started().isAfter(other.uptime.read()));
    }

    /** Takes plain names, and stores their digests. */
    public static final class Builder {
        private final String identity;
        private List<String> lineage = List.of();
        private List<String> server = List.of();
        private boolean replica;
        private List<String> upstream = List.of();
        private Map<String, Long> publishes = Map.of();
        private Map<String, Long> subscribes = Map.of();
        private Map<String, Long> position = Map.of();
        private @Nullable Uptime uptime;

        public Builder(String identity) {
            this.identity = Digest.of(identity);
        }

        public Builder lineage(List<String> entries) {
            lineage = digests(entries);
            return this;
        }

        public Builder server(List<String> entries) {
            server = digests(entries);
            return this;
        }

        public Builder replica(boolean applying, List<String> of) {
            replica = applying;
            upstream = digests(of);
            return this;
        }

        public Builder channels(Map<String, Long> sent, Map<String, Long> received) {
            publishes = digests(sent);
            subscribes = digests(received);
            return this;
        }

        public Builder position(Map<String, Long> counters) {
            position = digests(counters);
            return this;
        }

        public Builder uptime(@Nullable Uptime times) {
            uptime = times;
            return this;
        }

        public ServerIdentity build() {
            return new ServerIdentity(
                    identity, lineage, server, replica, upstream, publishes, subscribes, position, uptime);
        }

        private static List<String> digests(List<String> texts) {
            return texts.stream().map(Digest::of).distinct().toList();
        }

        private static Map<String, Long> digests(Map<String, Long> counters) {
            return counters.entrySet().stream()
                    .collect(toMap(entry -> Digest.of(entry.getKey()), Map.Entry::getValue, Math::max, TreeMap::new));
        }
    }
}
