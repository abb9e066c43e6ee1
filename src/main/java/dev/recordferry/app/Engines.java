package dev.recordferry.app;

import dev.recordferry.app.camel.Plugins;
import dev.recordferry.capture.ScratchSpace;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Database;
import dev.recordferry.database.h2.H2Database;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.mongodb.MongoDbDatabase;
import dev.recordferry.database.mysql.MySqlDatabase;
import dev.recordferry.database.postgres.PostgresDatabase;
import dev.recordferry.model.Wording;
import dev.recordferry.storage.Storage;
import dev.recordferry.storage.Storages;
import java.util.List;
import java.util.function.Function;

/** Picks a database's engine by its URL. */
public final class Engines {
    private Engines() {}

    /** Does a job with the row history of the database of this name, with any driver in {@code plugins/} at hand. */
    public static <T> T withHistory(Settings settings, String name, Function<HistoryEngine, T> job) {
        return withHistory(settings, name, Database::history, job);
    }

    /** As {@link #withHistory}, for a job that only reads. */
    public static <T> T readHistory(Settings settings, String name, Function<HistoryEngine, T> job) {
        return withHistory(settings, name, Database::historyForReading, job);
    }

    private static <T> T withHistory(
            Settings settings, String name, Function<Database, HistoryEngine> connect, Function<HistoryEngine, T> job) {
        DatabaseSettings database = settings.databases().get(name);
        if (database == null) {
            throw new SettingsException("The settings have no database named " + name + ". "
                    + (settings.databases().isEmpty()
                            ? "Add recordferry.databases." + name + ".url."
                            : "They have " + Wording.list(settings.databases().keySet()) + "."));
        }
        try (Plugins ignored = new Plugins(settings.folder());
                HistoryEngine engine = connect.apply(open(database))) {
            return job.apply(engine);
        }
    }

    /** The databases of the exporters in these settings that write where this importer reads. It connects to none. */
    static List<Database> sourcesOf(ImporterSettings importer, Settings settings) {
        return settings.exporters().values().stream()
                .map(ExporterSettings::pipeline)
                .filter(exporter ->
                        exporter.pathPrefix().equals(importer.pipeline().pathPrefix())
                                && location(exporter).equals(location(importer.pipeline())))
                .map(exporter -> open(exporter.database()))
                .toList();
    }

    private static String location(PipelineSettings pipeline) {
        try (Storage storage = Storages.open(pipeline.storage(), pipeline.pathPrefix())) {
            return storage.locate("");
        }
    }

    public static Database open(DatabaseSettings settings) {
        if (settings.isMongo()) {
            return new MongoDbDatabase(settings, ScratchSpace::new);
        }
        return switch (settings.url().value().split(":", 3)[1]) {
            case "h2" -> new H2Database(settings);
            case "mariadb", "mysql" -> new MySqlDatabase(settings);
            default -> new PostgresDatabase(settings);
        };
    }
}
