package dev.recordferry.app.camel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.recordferry.config.SettingsException;
import dev.recordferry.config.UserFiles;
import dev.recordferry.stream.codec.Checksums;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The built-in route files, each replaced by one of its name in the user's {@code routes/}, and any others there. */
public final class RouteFiles {
    private static final String BUILT_IN = "/dev/recordferry/routes/";
    private static final Map<String, List<String>> BY_USE = Map.of(
            "export", List.of("export.yaml", "export-filter.yaml"),
            "import", List.of("import.yaml", "import-filter.yaml"),
            "follow", List.of("follow.yaml"),
            "backfill", List.of("backfill.yaml"),
            "failure", List.of("failure.yaml"),
            "schedule", List.of("schedule.yaml"));
    private static final Pattern YAML = Pattern.compile("(?s)[^.].*\\.ya?ml");
    private static final Pattern COMMENT = Pattern.compile("(?s)(?:^|[ \\t])#.*");

    /** By name, the SHA-256 of the {@link #code} of each released file whose steps differ from the built-in one's. */
    private static final Map<String, Set<String>> RELEASED = Map.of(
            "import.yaml",
            Set.of("ad4afeb5f41e02cce37618e68bf373ec5296a98f240145c41d771f90c89429b9"),
            "failure.yaml",
            Set.of("96f329571a4e6464c968d64c177b69dcfdd3f3fce2171643cfcc738c82e2379c"));

    /** {@code place} is its location, for messages; {@code own} is whether the user wrote or edited it. */
    record RouteFile(String name, String place, String text, boolean own) {}

    private final @Nullable Path folder;

    /** @param settingsFolder null for the jar's files alone */
    public RouteFiles(@Nullable Path settingsFolder) {
        this.folder = settingsFolder == null ? null : settingsFolder.resolve("routes");
    }

    /** @param use {@code export}, {@code import}, {@code follow}, {@code backfill}, {@code failure} or {@code schedule} */
    List<RouteFile> forUse(String use) {
        Map<String, Path> own = own();
        return requireNonNull(BY_USE.get(use)).stream()
                .map(name -> own.containsKey(name) ? copyOf(builtIn(name), own.get(name)) : builtIn(name))
                .toList();
    }

    /** An unedited copy, from this release or an earlier one, counts as the built-in file. */
    private static RouteFile copyOf(RouteFile builtIn, Path file) {
        RouteFile copy = read(builtIn.name(), file);
        List<String> code = code(copy.text());
        MessageDigest digest = Checksums.start();
        digest.update(String.join("\n", code).getBytes(UTF_8));
        boolean released = RELEASED.getOrDefault(builtIn.name(), Set.of()).contains(Checksums.finish(digest));
        return released || code.equals(code(builtIn.text())) ? builtIn : copy;
    }

    /** Cutting at a # inside a quoted or block value cannot give a false match, since no built-in file has such a value. */
    private static List<String> code(String yaml) {
        return StringUtils.stripStart(yaml, "\uFEFF")
                .lines()
                .map(line -> COMMENT.matcher(line).replaceFirst("").stripTrailing())
                .filter(line -> !line.isEmpty())
                .toList();
    }

    public static List<String> builtInNames() {
        return BY_USE.values().stream().flatMap(List::stream).sorted().toList();
    }

    /** The user's file for a route, which may be named like {@code Export.yml}. */
    public static Optional<Path> findCopy(Path folder, String name) {
        return UserFiles.list(folder).stream()
                .filter(file -> normalizedName(file).equals(name))
                .findFirst();
    }

    /** Whether a copy has the steps that a release gave the built-in file of this name. */
    public static boolean isUnedited(String name, Path copy) {
        try {
            return !copyOf(builtIn(name), copy).own();
        } catch (SettingsException unreadable) {
            return false;
        }
    }

    private static String normalizedName(Path file) {
        return MisplacedFiles.nameOf(file).replaceFirst("\\.yml$", ".yaml");
    }

    /** The user's files that replace no built-in file. */
    public List<RouteFile> added() {
        Map<String, Path> own = own();
        builtInNames().forEach(own::remove);
        return own.entrySet().stream()
                .map(file -> read(file.getKey(), file.getValue()))
                .toList();
    }

    /** The user's files by normalized name, since a filter ignored for its spelling would let rows through. */
    private Map<String, Path> own() {
        Map<String, Path> files = new TreeMap<>();
        if (folder == null) {
            return files;
        }
        MisplacedFiles.checkFolder(folder, YAML);
        List<Path> all = UserFiles.list(folder);
        for (Path file : all) {
            String name = normalizedName(file);
            Path duplicate = YAML.matcher(name).matches() ? files.put(name, file) : null;
            if (duplicate != null) {
                throw new SettingsException(
                        "Both " + duplicate + " and " + file + " would be the route file " + name, "Remove one.");
            }
        }

        all.forEach(file -> MisplacedFiles.checkRouteFile(file, builtInNames(), files.keySet()));
        for (String filter : List.of("export-filter.yaml", "import-filter.yaml")) {
            Path outside = folder.resolveSibling(filter);
            if (Files.isRegularFile(outside)
                    && !(files.containsKey(filter)
                            && copyOf(builtIn(filter), files.get(filter)).own())) {
                throw new SettingsException(
                        "The route file " + outside + " would not be loaded", "Move it into " + folder + ".");
            }
        }
        return files;
    }

    private static RouteFile read(String name, Path file) {
        return new RouteFile(
                name, file.toString(), UserFiles.read(file, "route file", "Move it out of routes/."), true);
    }

    private static RouteFile builtIn(String name) {
        String text = Uncheck.get(() -> IOUtils.resourceToString(BUILT_IN + name, UTF_8));
        return new RouteFile(name, "the built-in " + name, text, false);
    }
}
