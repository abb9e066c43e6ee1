package dev.recordferry.cli;

import dev.recordferry.app.camel.RouteFiles;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.file.FirstSettings;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = {
            "Creates application.properties. Never overwrites a file.",
            "With --from and --to, the settings are ready for `check --write-masks` and `sync`. Without them, it"
                    + " writes a commented example and the editable routes."
        })
final class InitCommand extends Subcommand {
    private static final String SETTINGS = "application.properties";
    private static final Set<String> EDITABLE =
            Set.of("export-filter.yaml", "import-filter.yaml", "failure.yaml", "follow.yaml");

    @Parameters(arity = "0..1", paramLabel = "FOLDER", description = "Where to write. Default: the current folder.")
    Path folder = Path.of("");

    @Option(names = "--all-routes", description = "Also writes the export, import, backfill and schedule routes.")
    boolean allRoutes;

    @Option(names = "--from", paramLabel = "URL", description = "The source, such as postgres://user:password@host/db.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "URL", description = "The target. It may be an empty database.")
    @Nullable
    String to;

    @Option(
            names = "--storage",
            paramLabel = "URL",
            description = "A directory or s3://bucket/folder. Default: the directory transfer, beside the settings.")
    @Nullable
    String storage;

    @Option(names = "--no-masks", description = "Sets up an exact copy, with no masking.")
    boolean noMasks;

    @Override
    public Integer call() throws IOException {
        try {
            if (from != null && to != null) {
                writeShortSettings(new FirstSettings(from, to, storage, !noMasks, System.getenv()));
            } else if (from != null || to != null || storage != null || noMasks) {
                throw new SettingsException(
                        "`init` needs both --from and --to with these options", "Write `init --from URL --to URL`.");
            } else {
                writeExample();
            }
            return 0;
        } catch (FileAlreadyExistsException e) {
            throw new SettingsException(
                    e.getFile() + " is not a folder", "Move it away, or name another: `init FOLDER`.");
        } catch (FileSystemException e) {
            throw new SettingsException(
                    "Cannot write " + e.getMessage(),
                    "Check that it is in a folder that you may write to, or name another: `init FOLDER`.");
        }
    }

    private void writeShortSettings(FirstSettings settings) throws IOException {
        settings.write(folder.resolve(SETTINGS)).forEach(file -> main.console().line("Wrote " + file));
        if (allRoutes) {
            writeRoutes();
        }
        if (!settings.variablesToExport().isEmpty()) {
            main.console().line("The settings hold no password, so set:");
            settings.variablesToExport().forEach(variable -> main.console().line("  export " + variable));
        }
        String where = folder.toString().isEmpty() ? "" : "in " + folder + ", ";
        main.console()
                .line("Next, " + where
                        + (noMasks
                                ? "run `sync`. It copies every value unmasked."
                                : "run `check --write-masks`, review masks.properties, and run `sync`."));
    }

    private void writeExample() throws IOException {
        Files.createDirectories(folder.resolve("routes"));
        Path settings = folder.resolve(SETTINGS);
        if (Files.exists(settings, LinkOption.NOFOLLOW_LINKS)) {
            boolean readable = Files.isRegularFile(settings) && Files.isReadable(settings);
            kept(settings, readable && Arrays.equals(Files.readAllBytes(settings), builtIn(SETTINGS)));
        } else {
            write(SETTINGS, settings);
        }
        writeRoutes();
        main.console().line("""
                Next, name your databases in %s, and run `check` in its folder.
                You can delete the routes that you do not edit: the built-in ones are then used.\
                """.formatted(folder.resolve(SETTINGS)));
    }

    private void writeRoutes() throws IOException {
        Path routes = Files.createDirectories(folder.resolve("routes"));
        for (String name : RouteFiles.builtInNames()) {
            Path copy = RouteFiles.findCopy(routes, name).orElse(null);
            if (copy != null) {
                kept(copy, RouteFiles.isUnedited(name, copy));
            } else if (allRoutes || EDITABLE.contains(name)) {
                write("routes/" + name, routes.resolve(name));
            }
        }
    }

    private void write(String resource, Path file) throws IOException {
        Files.write(file, builtIn(resource), StandardOpenOption.CREATE_NEW);
        main.console().line("Wrote " + file);
    }

    private void kept(Path file, boolean unedited) {
        main.console().line("Kept  " + file + (unedited ? "" : ", which differs from the built-in file"));
    }

    private static byte[] builtIn(String resource) throws IOException {
        return IOUtils.resourceToByteArray("/dev/recordferry/" + resource);
    }
}
