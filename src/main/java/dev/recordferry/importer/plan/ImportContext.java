package dev.recordferry.importer.plan;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.RouteTableCheck;
import dev.recordferry.database.Database;
import dev.recordferry.database.Target;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import java.util.List;
import java.util.stream.Stream;

/**
 * The settings and connections of one importer.
 *
 * @param sources the databases of the exporters in the same settings that write where this importer reads
 */
public record ImportContext(
        ImporterSettings settings,
        Database database,
        Runs runs,
        Filters filters,
        RouteTableCheck routeTables,
        Report report,
        List<Database> sources) {
    /** Checks the table names in the routes against the tables that the stream has or had. */
    void checkRouteTables(Manifest newest) {
        routeTables.check(Stream.concat(
                        newest.catalog().listings().stream(),
                        newest.departed().stream().map(TableListing::of))
                .toList());
    }

    public Target openTarget() {
        return database.target(name(), report);
    }

    /** For a command that changes nothing. */
    public Target openTargetForChecking() {
        return database.targetForChecking(name(), report);
    }

    public String name() {
        return settings.pipeline().name();
    }
}
