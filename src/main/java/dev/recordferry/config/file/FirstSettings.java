package dev.recordferry.config.file;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import dev.recordferry.config.SettingsException;
import dev.recordferry.config.syntax.LocalPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The short settings that {@code init --from --to} writes. The constructor checks what was given, and writes nothing. */
public final class FirstSettings {
    private static final String DEFAULT_STORAGE = "transfer";
    private static final String SECRET_FILE = "secrets/mask-secret";
    private static final String TEMPLATE = """
            # docs/settings.md describes every setting.
            %s
            %s

            # The bucket that the exporter writes and the importer reads: a directory, or s3://bucket/folder.
            recordferry.storages.transfer.url=%s

            # The exporter reads production. To schedule it for the `run` command, add a cron setting.
            recordferry.exporters.primary.database=production
            recordferry.exporters.primary.storage=transfer
            recordferry.exporters.primary.pathPrefix=primary
            %s
            # The importer writes staging. It needs the same storage and pathPrefix as the exporter.
            recordferry.importers.primary.database=staging
            recordferry.importers.primary.storage=transfer
            recordferry.importers.primary.pathPrefix=primary
            """;

    private final GivenDatabase source;
    private final GivenDatabase target;
    private final @Nullable String storage;
    private final boolean masks;
    private final boolean secretInEnvironment;

    /** @param storage null for a directory beside the settings */
    public FirstSettings(
            String from, String to, @Nullable String storage, boolean masks, Map<String, String> environment) {
        this.source = GivenDatabase.of("--from", "production", from.strip(), environment);
        this.target = GivenDatabase.of("--to", "staging", to.strip(), environment);
        this.storage = storage == null ? null : storageValue(storage.strip());
        this.masks = masks;
        this.secretInEnvironment = !environment.getOrDefault("MASK_SECRET", "").isBlank();
        if (source.sameAs(target)) {
            throw new SettingsException(
                    "--from and --to name the same database, "
                            + source.settings().address(),
                    "Nothing was written. Give --to the database that is to hold the copy.");
        }
    }

    /** A path that was typed starts from the current folder, and one in the settings from theirs. */
    private static String storageValue(String given) {
        if (given.matches("(?s).*\\p{Cntrl}.*")) {
            throw new SettingsException(
                    "--storage has a line break or a tab", "Give a directory or s3://bucket/folder.");
        }
        Path current = Path.of("").toAbsolutePath();
        SettingsFile.of(current, Map.of("recordferry.storages.transfer.url", given));
        String value = given.matches("[\\w+.-]{2,}:.*")
                ? given
                : LocalPaths.resolve(current, given).toString();
        return value.contains("#") ? '"' + value + '"' : value;
    }

    /** The variables that the settings need and the environment lacks, each as it follows the shell's {@code export}. */
    public List<String> variablesToExport() {
        return Stream.of(source, target)
                .map(GivenDatabase::toExport)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Returns the files that it wrote. A secret that is already there stays. */
    public List<Path> write(Path file) throws IOException {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new SettingsException(
                    file + " exists, and `init` overwrites nothing",
                    "Edit it, move it away, or name another folder: `init FOLDER --from ...`.");
        }
        Files.createDirectories(file.toAbsolutePath().getParent());
        List<Path> written = new ArrayList<>(List.of(file));
        if (storage == null) {
            createIgnoredByGit(file.resolveSibling(DEFAULT_STORAGE));
        }
        Path secret = file.resolveSibling(SECRET_FILE);
        if (masks && !secretInEnvironment && !Files.exists(secret, LinkOption.NOFOLLOW_LINKS)) {
            writeSecret(secret);
            written.add(secret);
        }
        String location = Objects.requireNonNullElse(storage, DEFAULT_STORAGE);
        Files.writeString(file, TEMPLATE.formatted(source.lines(), target.lines(), location, maskLines()), CREATE_NEW);
        return written;
    }

    private String maskLines() {
        String secret = secretInEnvironment ? "maskSecret={{env:MASK_SECRET}}" : "maskSecretFile=" + SECRET_FILE;
        return masks ? """
                recordferry.exporters.primary.maskFile=masks.properties
                recordferry.exporters.primary.%s
                """.formatted(secret) : "";
    }

    private static void writeSecret(Path file) throws IOException {
        createIgnoredByGit(Objects.requireNonNull(file.getParent()));
        FileAttribute<?>[] ownerOnly =
                file.getFileSystem().supportedFileAttributeViews().contains("posix")
                        ? new FileAttribute<?>[] {
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                        }
                        : new FileAttribute<?>[0];
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        Files.writeString(Files.createFile(file, ownerOnly), HexFormat.of().formatHex(random) + "\n");
    }

    /** A folder that the user already has may hold files that are meant to be committed. */
    private static void createIgnoredByGit(Path folder) throws IOException {
        Path ignore = folder.resolve(".gitignore");
        if (!Files.isDirectory(folder)) {
            Files.createDirectory(folder);
            Files.writeString(ignore, "*\n", CREATE_NEW);
        } else if (!Files.isRegularFile(ignore) || !Files.readAllLines(ignore).equals(List.of("*"))) {
            throw new SettingsException(
                    folder + " exists, and Git might commit what RecordFerry would put there",
                    "Give it a .gitignore whose only line is *, or name another folder: `init FOLDER --from ...`.");
        }
    }
}
