package dev.recordferry.app;

import dev.recordferry.app.camel.Plugins;
import dev.recordferry.capture.ScratchSpace;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Database;
import dev.recordferry.database.Engine;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.model.Wording;
import java.util.function.Function;

/** Opens the databases that the settings name. */
public final class Engines {
    private Engines() {}

    /** Runs a job on the row history of the named database. Drivers in {@code plugins/} are available to it. */
    public static <T> T withHistory(Settings settings, String name, Function<HistoryEngine, T> job) {
        return withHistory(settings, name, Database::history, job);
    }

    /** Like {@link #withHistory}, for a job that only reads. */
    public static <T> T readHistory(Settings settings, String name, Function<HistoryEngine, T> job) {
        return withHistory(settings, name, Database::historyForReading, job);
    }

    private static <T> T withHistory(
            Settings settings, String name, Function<Database, HistoryEngine> connect, Function<HistoryEngine, T> job) {
        DatabaseSettings database = settings.databases().get(name);
        if (database == null) {
            throw new SettingsException(
                    "The settings have no database named " + name,
                    settings.databases().isEmpty()
                            ? "Add recordferry.databases." + name + ".url."
                            : "They have " + Wording.list(settings.databases().keySet()) + ".");
        }
        try (Plugins ignored = new Plugins(settings.folder());
                HistoryEngine engine = connect.apply(open(database))) {
            return job.apply(engine);
        }
    }

    /** Connects to nothing yet. */
    public static Database open(DatabaseSettings settings) {
        return Engine.of(settings).open(settings, ScratchSpace::new);
    }
}
