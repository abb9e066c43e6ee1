package dev.recordferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.recordferry.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script beside the jar, installed in a folder with a space and called through a symbolic link. */
class LauncherIT {
    private static final String NAMES_THE_FILE = "a * b.properties";

    @TempDir
    Path folder;

    private Path jar;
    private Path cache;
    private Path javaHome = Path.of(System.getProperty("java.home"));

    @BeforeEach
    void install() throws IOException {
        Path installed = Files.createDirectory(folder.resolve("record ferry"));
        jar = Files.copy(Path.of("target/recordferry.jar"), installed.resolve("recordferry.jar"));
        Path script = Files.copy(
                Path.of("target/recordferry"), installed.resolve("recordferry"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.createSymbolicLink(folder.resolve("link"), script);
        cache = folder.resolve("my cache");
    }

    @Test
    void theFourthRunBuildsAnArchiveThatChangesNoOutputAndGoesWithItsJar() throws IOException {
        // Java 17 archives no class of a jar whose path needs escapes in a URL.
        Path plain = Files.move(jar.getParent(), folder.resolve("plain"));
        jar = plain.resolve("recordferry.jar");
        Files.delete(folder.resolve("link"));
        Files.createSymbolicLink(folder.resolve("link"), plain.resolve("recordferry"));

        Result first = status("").failed(2, NAMES_THE_FILE);
        assertThat(List.of(status(""), status(""))).containsOnly(first);
        assertThat(cached()).hasSize(3).allMatch(name -> name.endsWith(".list"));

        assertThat(status("")).isEqualTo(first);
        assertThat(cached()).containsExactly("status.jsa");
        assertThat(status("-Xmx64m -Xlog:class+load").output())
                .contains(Main.class.getName() + " source: shared objects file");
        assertThat(status("-XX:-UseCompressedOops"))
                .as("an archive that does not fit")
                .isEqualTo(first);

        Files.setLastModifiedTime(jar, FileTime.fromMillis(0));
        assertThat(status("")).isEqualTo(first);
        assertThat(cached()).singleElement().asString().endsWith(".list");
    }

    @Test
    void itRunsWithoutACache() throws IOException {
        Result usual = status("").failed(2, NAMES_THE_FILE);
        cache = Files.createFile(folder.resolve("no folder"));

        assertThat(status("")).isEqualTo(usual);
    }

    @Test
    void aBuildThatIsKilledDelaysNoLaterCommand() throws IOException {
        useAsJava("""
                case $1 in
                  -Xshare:dump) kill $PPID ;;
                  -XX:DumpLoadedClassList=*) touch "${1#*=}" ;;
                esac""");

        List<Integer> codes = new ArrayList<>();
        for (int run = 0; run < 9; run++) {
            codes.add(status("").code());
        }

        assertThat(codes).containsExactly(0, 0, 0, 143, 0, 0, 0, 0, 0);
    }

    @Test
    void aNewCacheRemovesOldOnesAndNothingElse() throws IOException {
        useAsJava("");
        Path root = Files.createDirectories(cache.resolve("recordferry"));
        for (String name : List.of("1-1.cds", "2-2.cds", "other")) {
            Files.createFile(Files.createDirectory(root.resolve(name)).resolve("in " + name));
        }
        Files.setLastModifiedTime(root.resolve("1-1.cds"), FileTime.fromMillis(0));
        Files.setLastModifiedTime(root.resolve("other"), FileTime.fromMillis(0));

        status("").succeeded();

        assertThat(cached()).containsExactlyInAnyOrder("in 2-2.cds", "in other");
    }

    @Test
    void itSaysWhatIsMissing() throws IOException {
        javaHome = folder.resolve("no jdk");
        status("").failed(2, "There is no java in " + javaHome, "Java 17 or later");

        Files.delete(jar);
        status("").failed(2, "record ferry/recordferry.jar", "beside the jar");
    }

    @Test
    void javaTakesOverItsProcessSoThatSignalsReachIt() throws IOException {
        Process process = start("", "-c", "/dev/stdin", "status");
        try {
            await().until(() -> process.info().command().orElse("").endsWith("/java"));
            assertThat(process.descendants()).isEmpty();
        } finally {
            process.destroyForcibly();
        }
    }

    private void useAsJava(String script) throws IOException {
        javaHome = folder.resolve("jdk");
        Path java = Files.createDirectories(javaHome.resolve("bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
    }

    private Result status(String javaOptions) throws IOException {
        Process process = start(javaOptions, "-c", NAMES_THE_FILE, "status");
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.onExit().join().exitValue(), output);
    }

    private Process start(String javaOptions, String... arguments) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of("./link"), Stream.of(arguments)).toList())
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME", javaHome.toString(),
                        "JAVA_OPTS", javaOptions,
                        "XDG_CACHE_HOME", cache.toString()));
        return builder.start();
    }

    private List<String> cached() throws IOException {
        try (Stream<Path> files = Files.walk(cache)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> file.getFileName().toString())
                    .toList();
        }
    }
}
