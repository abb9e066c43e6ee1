package dev.recordferry.importer;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.RouteTables;
import dev.recordferry.database.Database;
import dev.recordferry.model.Listing;
import dev.recordferry.model.Report;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one importer works with.
 *
 * @param sources the databases of the exporters in the same settings that write where this importer reads
 */
public record Mirror(
        ImporterSettings settings,
        Database database,
        Runs runs,
        Filters filters,
        RouteTables routeTables,
        Report report,
        List<Database> sources) {
    /** Checks the table names in the routes against the tables that the stream has or had. */
    void checkRouteTables(Manifest newest) {
        routeTables.check(Stream.concat(
                        newest.catalog().listings().stream(),
                        newest.departed().stream().map(Listing::of))
                .toList());
    }

    String name() {
        return settings.pipeline().name();
    }
}
