package dev.recordferry.importer;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.database.Database;
import dev.recordferry.model.Report;
import dev.recordferry.stream.Runs;

/** What one importer works with. */
public record Mirror(ImporterSettings settings, Database database, Runs runs, Filters filters, Report report) {
    String name() {
        return settings.pipeline().name();
    }
}
