package dev.recordferry.cli;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TablePattern;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import dev.recordferry.stream.Inspection;
import dev.recordferry.stream.Runs;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "inspect", description = "Lists the runs in the bucket, or prints their rows.")
final class InspectCommand extends PipelineCommand {
    @Option(
            names = "--run",
            paramLabel = "NUMBER",
            description = "Prints this run's records as JSON, one on each line.")
    @Nullable
    Long run;

    @Option(
            names = "--table",
            paramLabel = "TABLE",
            description = "With --run, prints only these tables. Wildcards work.")
    @Nullable
    String table;

    @Override
    public Integer call() {
        if (run == null && table != null) {
            throw new SettingsException("--table needs --run", "`inspect` alone lists the runs.");
        }
        PrintWriter out = main.console().out();
        TablePattern tables = new TablePattern(requireNonNullElse(table, "*"));
        Map<String, Runs> streams = streams(main.settings());
        try {
            if (run != null && streams.size() > 1) {
                throw new SettingsException(
                        "The settings have several streams: " + Wording.list(streams.keySet()),
                        "Name the exporter or importer of one.");
            }
            for (Runs stream : streams.values()) {
                Inspection inspection = new Inspection(stream, out::println);
                if (run == null) {
                    inspection.listRuns();
                } else {
                    // Stops once a reader such as `head` has closed the pipe.
                    inspection.printRows(run, tables, () -> !out.checkError());
                }
            }
            return 0;
        } finally {
            streams.values().forEach(stream -> stream.storage().close());
        }
    }

    /** By location, since an exporter and an importer often share one stream. */
    private Map<String, Runs> streams(Settings settings) {
        Map<String, Runs> streams = new LinkedHashMap<>();
        Stream.concat(
                        settings.importers().values().stream().map(ImporterSettings::pipeline),
                        settings.exporters().values().stream().map(ExporterSettings::pipeline))
                .filter(this::selects)
                .map(Runs::of)
                .forEach(stream -> streams.putIfAbsent(stream.storage().locate(""), stream));
        if (streams.isEmpty()) {
            throw new SettingsException(Problem.of("The settings have no exporter or importer "
                    + (name == null ? "that is enabled" : "named " + name)));
        }
        return streams;
    }
}
