package dev.recordferry.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.storage.scratch.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/** Two servers and a folder, for one run of the benchmark. */
final class Bench<H extends Host> implements AutoCloseable {
    /** How RecordFerry is started. */
    enum Start {
        JAR(""),
        LAUNCHER(", launcher");

        final String label;

        Start(String label) {
            this.label = label;
        }
    }

    final Path folder = Files.createTempDirectory("recordferry-bench");
    final H source;
    final H target;

    Bench(H source, H target) throws IOException {
        this.source = source;
        this.target = target;
    }

    /** Runs a program to its end, and returns its output. */
    static String call(List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(FileUtils.getTempDirectory())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
            }
            return output.strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The seconds that some work takes, after both servers have written out what earlier work left. */
    double time(String what, Runnable work) {
        source.settle();
        target.settle();
        call(List.of("sync"));
        long start = System.nanoTime();
        work.run();
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf(Locale.ROOT, "%-44s %7.2f s%n", what, seconds);
        return seconds;
    }

    /** Fails unless each table has the same number of rows, and the same sum of their hashes, on both sides. */
    void requireEqual(String sourceDatabase, String... copies) {
        Map<String, String> wanted = source.digests(sourceDatabase);
        for (String copy : copies) {
            assertThat(target.digests(copy)).as(copy).isNotEmpty().isEqualTo(wanted);
        }
    }

    /** An exporter and an importer with default settings, into a new database of this name. */
    final class Pair {
        final String name;
        private final List<String> settings = new ArrayList<>();

        Pair(String sourceDatabase, String name, String... exporterSettings) {
            this.name = name;
            target.create(name);
            set(
                    "storages.bucket.url=" + folder.resolve("bucket"),
                    "databases.from.url=" + source.url(sourceDatabase),
                    "databases.to.url=" + target.url(name),
                    "exporters.e.database=from",
                    "exporters.e.storage=bucket",
                    "exporters.e.pathPrefix=" + name,
                    "importers.i.database=to",
                    "importers.i.storage=bucket",
                    "importers.i.pathPrefix=" + name);
            Arrays.stream(exporterSettings).forEach(setting -> set("exporters.e." + setting));
        }

        void set(String... lines) {
            for (String line : lines) {
                settings.removeIf(old -> old.startsWith("recordferry." + line.substring(0, line.indexOf('=') + 1)));
                settings.add("recordferry." + line);
            }
        }

        List<String> command(String... words) {
            return command(Start.JAR, words);
        }

        private List<String> command(Start start, String... words) {
            Path file = Scratch.io(() -> Files.write(folder.resolve(name + ".properties"), settings));
            String program = Path.of("target/recordferry").toAbsolutePath().toString();
            List<String> command = new ArrayList<>(
                    start == Start.JAR
                            ? List.of("java", "-Xmx256m", "-jar", program + ".jar")
                            : List.of("env", "JAVA_OPTS=-Xmx256m", "XDG_CACHE_HOME=" + folder, program));
            command.addAll(List.of("-c", file.toString()));
            command.addAll(List.of(words));
            return command;
        }

        double time(String... words) {
            return time(Start.JAR, words);
        }

        double time(Start start, String... words) {
            String what = name + ": " + String.join(" ", words) + start.label;
            return Bench.this.time(what, () -> call(command(start, words)));
        }

        double sync(Start start) {
            return time(start, "export") + time(start, "import");
        }

        double sync() {
            return sync(Start.JAR);
        }

        long bytes() {
            return FileUtils.sizeOfDirectory(
                    folder.resolve("bucket").resolve(name).toFile());
        }

        void drop() {
            target.drop(name);
            FileUtils.deleteQuietly(folder.resolve("bucket").resolve(name).toFile());
        }
    }

    @Override
    public void close() throws IOException {
        source.close();
        target.close();
        FileUtils.deleteDirectory(folder.toFile());
    }
}
