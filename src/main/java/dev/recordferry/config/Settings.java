package dev.recordferry.config;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * All settings, checked.
 *
 * @param folder the folder of the settings file, where relative paths, {@code routes/} and {@code plugins/} start
 * @param cluster the PostgreSQL database through which the nodes share their schedules
 * @param notifyUrl the webhook for failures and recoveries
 */
public record Settings(
        Path folder,
        Map<String, DatabaseSettings> databases,
        Map<String, ExporterSettings> exporters,
        Map<String, ImporterSettings> importers,
        Map<String, FollowerSettings> followers,
        BackfillSettings backfills,
        Optional<HttpSettings> http,
        Optional<DatabaseSettings> cluster,
        Optional<Secret> notifyUrl) {}
