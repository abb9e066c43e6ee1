package dev.recordferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.pipeline.ImportPipeline;
import dev.recordferry.app.pipeline.Pipeline;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TablePattern;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.storage.Storage;
import dev.recordferry.stream.Inspection;
import dev.recordferry.stream.Runs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "demo",
        description = "Demonstrates a masked copy, incremental changes and a subset on H2. Needs no setup.")
final class DemoCommand extends Subcommand {
    /** Marks the folder as one that the demo may empty. */
    private static final String MARKER = ".recordferry-demo";

    /** The names of the pipelines in {@code demo.properties}. */
    private static final String SHOP = "shop";

    private static final String SUBSET = "subset";

    private static final List<String> DAYS_WORK = List.of(
            "UPDATE products SET price = 21.50 WHERE id = 1",
            "UPDATE orders SET state = 'shipped' WHERE id <= 2",
            "INSERT INTO customers (email, country) VALUES ('newcomer@shop.test', 'NZ')",
            "DELETE FROM orders WHERE id = 1000",
            "CREATE VIEW orders_by_state AS SELECT state, COUNT(*) AS orders FROM orders GROUP BY state");

    private static final String VIEW_QUERY = "SELECT * FROM orders_by_state ORDER BY state";

    @Parameters(
            arity = "0..1",
            paramLabel = "FOLDER",
            description = "Where to put its files. Default: ./recordferry-demo.")
    Path folder = Path.of("recordferry-demo");

    @Override
    public Integer call() throws IOException, SQLException {
        Path file = emptyFolder().resolve("application.properties");
        Files.writeString(file, resource("demo.properties"));
        Files.writeString(folder.resolve("masks.properties"), resource("demo-masks.properties"));
        Settings settings = SettingsFile.load(file, Map.of());
        try (Ferry ferry = new Ferry(settings, title -> main.console());
                Sql production = connect(settings, "production")) {
            production.run(resource("demo-shop.sql"));
            if (!copyToStaging(ferry, production) || !verifyStaging(ferry, settings) || !copySubset(ferry)) {
                return 1;
            }
        }
        main.console()
                .line("\nThe databases, the bucket and the settings are in "
                        + folder.toAbsolutePath().normalize() + ". Try `-c " + file + " status --runs`.");
        return 0;
    }

    private boolean copyToStaging(Ferry ferry, Sql production) {
        Console console = main.console();
        console.line("1. A small shop in production, and an empty staging database. Emails are masked on the way.\n");
        if (!sync(ferry, SHOP)) {
            return false;
        }
        console.line("\n2. A day's work in production, and a migration that adds a view:\n");
        for (String statement : DAYS_WORK) {
            console.line("  " + statement);
            production.run(statement);
        }
        console.line("");
        if (!sync(ferry, SHOP)) {
            return false;
        }
        console.line("\n3. Only these rows were exported the second time. The newcomer's email is masked:\n");
        showSecondRun(ferry.exporters(SHOP).get(0).settings(), console);
        return true;
    }

    private boolean verifyStaging(Ferry ferry, Settings settings) throws SQLException {
        Console console = main.console();
        console.line("\n4. Staging has the view, and the same rows as production except for the masks:\n");
        console.line("  " + VIEW_QUERY);
        try (Sql staging = connect(settings, "staging")) {
            staging.forEach(VIEW_QUERY, row -> console.line("  " + row.getString(1) + "  " + row.getString(2)));
        }
        console.line("");
        return run(ferry.importers(SHOP).get(0), "Verifying", ImportPipeline::verify) == 0;
    }

    private boolean copySubset(Ferry ferry) {
        main.console().line("\n5. A subset for a laptop: three customers, and their orders by foreign key.\n");
        return sync(ferry, SUBSET);
    }

    private boolean sync(Ferry ferry, String name) {
        return run(ferry.exporters(name).get(0), "Exporting", Pipeline::runScheduled) == 0
                && run(ferry.importers(name).get(0), "Importing", Pipeline::runScheduled) == 0;
    }

    private static Sql connect(Settings settings, String database) throws SQLException {
        String url = requireNonNull(settings.databases().get(database)).url().value();
        return new Sql(
                DriverManager.getConnection(url),
                e -> new FerryException(
                        Problem.of("The demo's database failed").details(String.valueOf(e.getMessage())), e));
    }

    private <T extends Pipeline> int run(T pipeline, String doing, Function<T, Outcome> job) {
        return main.runOne(pipeline, doing + " " + pipeline.name(), job, failed -> {});
    }

    private static void showSecondRun(PipelineSettings pipeline, Console console) {
        Runs runs = Runs.of(pipeline);
        try (Storage ignored = runs.storage()) {
            new Inspection(runs, line -> console.line("  " + line)).printRows(2, new TablePattern("*"), () -> true);
        }
    }

    private Path emptyFolder() throws IOException {
        if (Files.exists(folder.resolve(MARKER))) {
            FileUtils.cleanDirectory(folder.toFile());
        } else if (Files.exists(folder)
                && !(Files.isDirectory(folder) && FileUtils.isEmptyDirectory(folder.toFile()))) {
            throw new SettingsException(
                    folder + " exists and is not the demo's own", "Name another folder: `demo FOLDER`.");
        }
        Files.createFile(Files.createDirectories(folder).resolve(MARKER));
        return folder;
    }

    private static String resource(String name) throws IOException {
        return IOUtils.toString(DemoCommand.class.getResource(name), UTF_8);
    }
}
