package dev.recordferry.stream;

import dev.recordferry.database.ServerIdentity;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Records that at this time the source had not changed since this run.
 *
 * @param logAt the log position that had been read by then, with {@code capture=log}
 * @param origin the server that was read last, which may have been restarted or replaced by a replica since the run
 */
public record Heartbeat(
        int format,
        String stream,
        long run,
        Instant time,
        @Nullable String logAt,
        @Nullable ServerIdentity origin) {}
