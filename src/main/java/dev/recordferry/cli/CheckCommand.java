package dev.recordferry.cli;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.cluster.Cluster;
import dev.recordferry.app.pipeline.Component;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.runtime.Outcome;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description =
                "Tests settings, routes, connections, privileges and history triggers, and lists tables and masks.")
final class CheckCommand extends PipelineCommand {
    @Option(
            names = "--write-masks",
            description = "First adds a suggested rule to the exporter's maskFile for each column that has none.")
    boolean writeMasks;

    @Override
    public Integer call() {
        int written = writeMasks ? writeMasks() : 0;
        int code = written == 0 ? check() : written;
        if (writeMasks && code == 0) {
            main.console()
                    .line("Next, review the mask file, above all its `keep` lines. Then run `export --dry-run`"
                            + " to see masked rows, and `export`, or `sync`, which also imports and verifies.");
        }
        return code;
    }

    private int check() {
        HistoryCheck history = new HistoryCheck(main.settings(), main.console());
        int components = history.onlyDatabases(name)
                ? 0
                : main.runEach(this::components, it -> "Checking " + it.title(), Component::check);
        return Math.max(Math.max(components, history.run(name)), cluster());
    }

    /** Also loads the failure route, to find its mistakes before it is needed. */
    private List<Component> components(Ferry ferry) {
        List<Component> components = ferry.components(name);
        ferry.failures().load();
        return components;
    }

    private int cluster() {
        DatabaseSettings cluster = main.settings().cluster().orElse(null);
        if (cluster == null || name != null) {
            return 0;
        }
        main.console().line("Checking the cluster in " + cluster.describe());
        Outcome outcome = Cluster.check(cluster);
        main.console().outcome(outcome);
        return outcome.good() ? 0 : 1;
    }

    /** Fills each exporter's mask file. */
    private int writeMasks() {
        List<ExporterSettings> exporters = main.settings().exporters().values().stream()
                .filter(it -> selects(it.pipeline()))
                .sorted(Comparator.comparing(it -> it.pipeline().name()))
                .toList();
        if (exporters.isEmpty()) {
            throw new SettingsException(Problem.of("--write-masks needs an exporter, and the settings have none "
                    + (name == null ? "that is enabled" : "named " + name)));
        }
        if (exporters.stream().allMatch(it -> it.masks().file() == null)) {
            throw new SettingsException(noFile(exporters.get(0)));
        }
        int code = 0;
        for (ExporterSettings exporter : exporters) {
            if (exporter.masks().file() == null) {
                main.console().line(noFile(exporter).message());
            } else {
                // This reads the settings again, so an exporter sees what another wrote into a shared file.
                int written = main.runEach(
                        ferry -> ferry.exporters(exporter.pipeline().name()),
                        "Writing masks for",
                        it -> it.writeMasks(main.settings().exporters().values()));
                code = Math.max(code, written);
            }
        }
        return code;
    }

    private static Problem noFile(ExporterSettings exporter) {
        return Problem.of("Exporter " + exporter.pipeline().name() + " has no file to write masks to")
                .remedy("Add this line to the settings:\n  "
                        + exporter.pipeline().key() + ".maskFile=masks.properties");
    }
}
