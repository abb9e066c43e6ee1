package dev.recordferry.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.recordferry.cli.Console;
import dev.recordferry.cli.Main;
import dev.recordferry.config.Settings;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.storage.S3Server;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.ArrayUtils;

/** A source, a target and a directory between them, with one exporter and one importer named {@code primary}. */
public final class Sync implements AutoCloseable {
    public final Path folder;
    public final TestDatabase source;
    public final TestDatabase target;

    private final Map<String, String> settings = new LinkedHashMap<>();
    private Set<Path> filesBeforeExport = Set.of();

    public Sync(Engine engine, Path folder) {
        this(engine.source(folder), engine.target(folder), folder);
    }

    public Sync(TestDatabase source, TestDatabase target, Path folder) {
        this.folder = folder;
        this.source = source;
        this.target = target;
        set("storages.transfer.url", "bucket");
        database("source", source);
        database("target", target);
        exporter("database", "source").exporter("storage", "transfer").exporter("pathPrefix", "shop");
        importer("database", "target").importer("storage", "transfer").importer("pathPrefix", "shop");
    }

    /** Sets a key, given without {@code recordferry.}; a null value removes it. */
    public Sync set(String key, Object value) {
        settings.compute(key, (name, old) -> value == null ? null : value.toString());
        return this;
    }

    public Sync exporter(String key, Object value) {
        return set("exporters.primary." + key, value);
    }

    public Sync importer(String key, Object value) {
        return set("importers.primary." + key, value);
    }

    public Sync database(String name, TestDatabase database) {
        return set("databases." + name + ".url", database.url())
                .set("databases." + name + ".user", database.user())
                .set("databases." + name + ".password", database.password());
    }

    /** Sends the runs through a new bucket of this server, reached at this endpoint. Returns the bucket's name. */
    public String useS3(S3Server server, URI endpoint) {
        String bucket = server.newBucket();
        set("storages.transfer.url", "s3://" + bucket)
                .set("storages.transfer.endpoint", endpoint)
                .set("storages.transfer.region", "us-east-1")
                .set("storages.transfer.accessKey", server.accessKey())
                .set("storages.transfer.secretKey", server.secretKey());
        return bucket;
    }

    public void both(String script) {
        source.run(script);
        target.run(script);
    }

    /** Runs a command in this JVM. */
    public Result command(String... arguments) {
        return command(new StringWriter(), arguments);
    }

    /** Runs a command in this JVM, so that another thread can read its output meanwhile. */
    public Result command(StringWriter text, String... arguments) {
        if (arguments[0].equals("export")) {
            filesBeforeExport = Set.copyOf(files());
        }
        PrintWriter out = new PrintWriter(text, true);
        int code =
                Main.run(new Console(out, out, false), withSettings(arguments).toArray(String[]::new));
        return new Result(code, text.toString());
    }

    /** Starts a command in the built jar. */
    public Jar start(List<String> javaOptions, String... arguments) {
        return Jar.start(folder, javaOptions, withSettings(arguments));
    }

    public Result export(String... flags) {
        return command(ArrayUtils.insert(0, flags, "export")).succeeded();
    }

    public Result importRuns(String... flags) {
        return command(ArrayUtils.insert(0, flags, "import")).succeeded();
    }

    /** Exports and imports, and returns what the import said. */
    public Result ferry(String... importFlags) {
        export();
        return importRuns(importFlags);
    }

    /** As {@link #ferry}, and then the target must equal the source. */
    public Result ferryAndCompare(String... importFlags) {
        Result imported = ferry(importFlags);
        assertSame();
        return imported;
    }

    /** Each of these tables, or all of the source's, has the same rows in the source's columns. */
    public void assertSame(String... tables) {
        Map<String, String> readers = new HashMap<>(source.readers());
        if (tables.length > 0) {
            assertThat(readers).containsKeys(tables);
            readers.keySet().retainAll(Set.of(tables));
        }
        assertThat(readers).isNotEmpty();
        assertThat(target.content(readers)).isEqualTo(source.content(readers));
    }

    /** The command fails with exit code 1, says all of this, and leaves the target's tables as they were. */
    public Result refuses(String command, String... words) {
        Map<String, List<String>> before = target.content();
        Result result = command(command.split(" ", -1)).failed(1, words);
        assertThat(target.content()).isEqualTo(before);
        return result;
    }

    /** The folder of the stream, when the bucket is the directory. */
    public Path prefix() {
        return folder.resolve("bucket/shop");
    }

    /** All files of the directory bucket, by name. */
    public List<Path> files() {
        Path bucket = folder.resolve("bucket");
        return Files.isDirectory(bucket)
                ? FileUtils.listFiles(bucket.toFile(), null, true).stream()
                        .map(File::toPath)
                        .sorted()
                        .toList()
                : List.of();
    }

    /** All files but the record of exports, which a failed one writes too. */
    public List<Path> streamFiles() {
        return files().stream()
                .filter(file -> !file.startsWith(prefix().resolve("status")))
                .toList();
    }

    public List<Path> dataFiles() {
        return files().stream()
                .filter(file -> file.toString().endsWith(".jsonl.zst"))
                .toList();
    }

    /** The records that the last export in this JVM wrote. */
    public List<String> sent() {
        return dataFiles().stream()
                .filter(file -> !filesBeforeExport.contains(file))
                .flatMap(file -> text(file).lines())
                .toList();
    }

    /** A file's content, decompressed if it is zstd. */
    public static String text(Path file) {
        try (InputStream stored = Files.newInputStream(file);
                InputStream in = file.toString().endsWith(".zst") ? new ZstdInputStreamNoFinalizer(stored) : stored) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes a file below the settings' folder. */
    public Path write(String name, String text) {
        try {
            Files.createDirectories(folder.resolve(name).getParent());
            return Files.writeString(folder.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Puts an edited copy of a built-in route into {@code routes/}. */
    public void editRoute(String name, String old, String replacement) {
        String route = text(Path.of("routes", name));
        assertThat(route).contains(old);
        write("routes/" + name, route.replace(old, replacement));
    }

    public Settings settings() {
        return SettingsFile.load(writeSettings(), Map.of());
    }

    private List<String> withSettings(String... arguments) {
        return List.of(ArrayUtils.insert(0, arguments, "-c", writeSettings().toString()));
    }

    /** Each command gets a file of its own, so that a test may change settings while a process is starting. */
    private Path writeSettings() {
        return write(
                "settings-" + UUID.randomUUID() + ".properties",
                settings.entrySet().stream()
                        .map(entry -> "recordferry." + entry.getKey() + "=" + entry.getValue() + "\n")
                        .collect(joining()));
    }

    @Override
    public void close() {
        source.close();
        target.close();
    }
}
