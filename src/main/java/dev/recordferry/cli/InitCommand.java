package dev.recordferry.cli;

import dev.recordferry.app.camel.RouteFiles;
import dev.recordferry.config.SettingsException;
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
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = "Writes commented settings and the editable routes into a folder, and overwrites nothing.")
final class InitCommand extends Subcommand {
    private static final String SETTINGS = "application.properties";
    private static final Set<String> EDITABLE =
            Set.of("export-filter.yaml", "import-filter.yaml", "failure.yaml", "follow.yaml");

    @Parameters(arity = "0..1", paramLabel = "FOLDER", description = "Where to write. Default: the current folder.")
    Path folder = Path.of("");

    @Option(names = "--all-routes", description = "Also writes the export, import, backfill and schedule routes.")
    boolean allRoutes;

    @Override
    public Integer call() throws IOException {
        try {
            Path routes = Files.createDirectories(folder.resolve("routes"));
            Path settings = folder.resolve(SETTINGS);
            if (Files.exists(settings, LinkOption.NOFOLLOW_LINKS)) {
                boolean readable = Files.isRegularFile(settings) && Files.isReadable(settings);
                kept(settings, readable && Arrays.equals(Files.readAllBytes(settings), builtIn(SETTINGS)));
            } else {
                write(SETTINGS, settings);
            }
            for (String name : RouteFiles.builtInNames()) {
                Path copy = RouteFiles.findCopy(routes, name).orElse(null);
                if (copy != null) {
                    kept(copy, RouteFiles.isUnedited(name, copy));
                } else if (allRoutes || EDITABLE.contains(name)) {
                    write("routes/" + name, routes.resolve(name));
                }
            }
        } catch (FileAlreadyExistsException e) {
            throw new SettingsException(
                    e.getFile() + " is not a folder", "Move it away, or name another: `init FOLDER`.");
        } catch (FileSystemException e) {
            throw new SettingsException(
                    "Cannot write " + e.getMessage(),
                    "Check that it is in a folder that you may write to, or name another: `init FOLDER`.");
        }
        main.console().line("""
                Next, name your databases in %s, and run `check` in its folder.
                You can delete the routes that you do not edit: the built-in ones are then used.\
                """.formatted(folder.resolve(SETTINGS)));
        return 0;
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
