package dev.recordferry.exporter;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.RouteTables;
import dev.recordferry.database.Database;
import dev.recordferry.model.Report;
import dev.recordferry.stream.Runs;
import java.util.function.Supplier;

/**
 * What one exporter works with.
 *
 * @param routes a digest of the user's own route files that it runs through; empty if there are none
 */
public record Source(
        ExporterSettings settings,
        Database database,
        Runs runs,
        Supplier<String> routes,
        RouteTables routeTables,
        Report report) {}
