package dev.recordferry.config;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What exporters and importers have in common.
 *
 * @param key how its settings begin, such as {@code recordferry.exporters.primary}
 * @param pathPrefix without slashes at its ends
 * @param cron in Quartz's form, whichever form the user wrote. A schedule that Quartz needs two expressions for has
 *     two; none means that it runs only by command.
 * @param jobs how many tables or files are worked on at once
 */
public record PipelineSettings(
        String name,
        String key,
        DatabaseSettings database,
        StorageSettings storage,
        String pathPrefix,
        List<String> cron,
        ZoneId timeZone,
        @Nullable String taskHost,
        boolean enabled,
        TableSelection types,
        @Nullable Instant earliestDate,
        String timestampColumn,
        int jobs,
        EncryptionKeys encryptionKeys) {}
