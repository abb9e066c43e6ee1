package dev.recordferry.cli;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.Problem;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** {@code check --write-masks}: fills each exporter's mask file, then checks the result. */
final class WriteMasksCommand {
    private WriteMasksCommand() {}

    static int run(Main main, @Nullable String name, IntSupplier check) {
        Settings settings = main.settings();
        List<ExporterSettings> exporters = settings.exporters().values().stream()
                .filter(it -> name == null
                        ? it.pipeline().enabled()
                        : it.pipeline().name().equals(name))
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
                        pipeline ->
                                pipeline.writeMasks(main.settings().exporters().values()));
                code = Math.max(code, written);
            }
        }
        if (code == 0) {
            code = check.getAsInt();
        }
        if (code == 0) {
            main.console()
                    .line("Next, review the mask file, above all its `keep` lines. Then run `export --dry-run`"
                            + " to see masked rows, and `export`.");
        }
        return code;
    }

    private static Problem noFile(ExporterSettings exporter) {
        return Problem.of("Exporter " + exporter.pipeline().name() + " has no file to write masks to")
                .remedy("Add this line to the settings:\n  "
                        + exporter.pipeline().key() + ".maskFile=masks.properties");
    }
}
