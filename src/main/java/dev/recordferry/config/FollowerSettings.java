package dev.recordferry.config;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One follower. docs/follower.md says what each value means.
 *
 * @param key the prefix of its keys, for messages
 * @param delay null for the default, as are {@code interval} and {@code queue}
 */
public record FollowerSettings(
        String name,
        String key,
        boolean enabled,
        @Nullable String taskHost,
        DatabaseSettings database,
        String collection,
        boolean initialExport,
        Path oplogFile,
        boolean dryRun,
        @Nullable Duration delay,
        @Nullable Duration interval,
        @Nullable Integer queue) {}
