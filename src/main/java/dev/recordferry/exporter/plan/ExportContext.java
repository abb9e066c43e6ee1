package dev.recordferry.exporter.plan;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.RouteTableCheck;
import dev.recordferry.database.Database;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.stream.Runs;
import java.util.function.Supplier;

/**
 * The settings and connections of one exporter.
 *
 * @param routes a digest of the user's own route files that it runs through; empty if there are none
 */
public record ExportContext(
        ExporterSettings settings,
        Database database,
        Runs runs,
        Supplier<String> routes,
        RouteTableCheck routeTables,
        Report report) {
    public ExportContext reportingTo(Report other) {
        return new ExportContext(settings, database, runs, routes, routeTables, other);
    }
}
