package dev.recordferry.cli;

import dev.recordferry.config.SettingsException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** The {@code init} command. */
@Command(
        name = "init",
        description = "Writes commented settings and the editable routes into a folder, and overwrites nothing.")
final class InitCommand implements Callable<Integer> {
    private static final String SETTINGS = "application.properties";

    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    Main main;

    @Parameters(arity = "0..1", paramLabel = "FOLDER", description = "Where to write. Default: the current folder.")
    Path folder = Path.of("");

    @Override
    public Integer call() throws IOException, URISyntaxException {
        Path code = Path.of(InitCommand.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        if (Files.isDirectory(code)) {
            copyFrom(code);
        } else {
            try (FileSystem jar = FileSystems.newFileSystem(code)) {
                copyFrom(jar.getPath("/"));
            }
        }
        main.console().line("""

                Next, name your databases in %s, and run `check` in its folder.
                Delete the routes that you do not edit: the jar's own then serve, and follow each upgrade.\
                """.formatted(folder.resolve(SETTINGS)));
        return 0;
    }

    private void copyFrom(Path code) throws IOException {
        Path carried = code.resolve("dev/recordferry");
        List<Path> routes = list(carried.resolve("routes"));
        try {
            Path ownRoutes = Files.createDirectories(folder.resolve("routes"));
            copy(carried.resolve(SETTINGS), folder.resolve(SETTINGS));
            for (Path route : routes) {
                String name = route.getFileName().toString();
                copy(route, standIn(ownRoutes, name).orElse(ownRoutes.resolve(name)));
            }
        } catch (FileAlreadyExistsException e) {
            throw new SettingsException(
                    e.getFile() + " is not a folder. Move it away, or name another: `init FOLDER`.");
        } catch (FileSystemException e) {
            throw new SettingsException("Cannot write " + e.getMessage()
                    + ". Check that it is in a folder that you may write to, or name another: `init FOLDER`.");
        }
    }

    private void copy(Path from, Path to) throws IOException {
        try {
            Files.copy(from, to);
            main.console().line("Wrote " + to);
        } catch (FileAlreadyExistsException e) {
            main.console().line("Kept  " + to + (same(from, to) ? "" : ", which differs from the jar's"));
        }
    }

    private static boolean same(Path carried, Path own) throws IOException {
        return Files.isRegularFile(own) && Files.isReadable(own) && Files.mismatch(carried, own) < 0;
    }

    /** The user's file for a route, which may be spelled like {@code Export.yml}. A second one would be refused. */
    private static Optional<Path> standIn(Path routes, String name) throws IOException {
        return list(routes).stream()
                .filter(file -> file.getFileName()
                        .toString()
                        .toLowerCase(Locale.ROOT)
                        .replaceFirst("\\.yml$", ".yaml")
                        .equals(name))
                .findFirst();
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }
}
