package dev.recordferry.stream;

import dev.recordferry.database.ServerIdentity;
import dev.recordferry.model.TableName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Records that at this time the source had not changed since this run.
 *
 * @param logAt the log position that had been read by then, with {@code capture=log}
 * @param origin the server that was read last, which may have been restarted or replaced by a replica since the run
 * @param versions where the next scan may begin; null if it must read every row
 * @param exporter who wrote this; null in the first release
 */
public record Heartbeat(
        int format,
        String stream,
        long run,
        Instant time,
        @Nullable String logAt,
        @Nullable ServerIdentity origin,
        @Nullable Versions versions,
        @Nullable Exporter exporter) {
    /**
     * The exporter whose run last succeeded.
     *
     * @param address a digest of its database's address
     * @param nextDue when its next scheduled run was due; null without a cron
     */
    public record Exporter(
            String name,
            String address,
            Instant finished,
            @Nullable Instant nextDue) {
        public boolean sameAs(Exporter other) {
            return name.equals(other.name) && address.equals(other.address);
        }
    }

    /**
     * The snapshot that was last compared with the run's state.
     *
     * @param altered the tables whose fingerprint has changed since the run, although their rows have not
     */
    public record Versions(String position, List<Altered> altered) {}

    /** Overrides {@link TableState#fingerprint}. */
    public record Altered(TableName table, @Nullable String fingerprint) {}
}
