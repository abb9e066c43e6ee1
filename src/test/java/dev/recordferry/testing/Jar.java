package dev.recordferry.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The built jar as a process of its own. Only tests named {@code *IT} run after it is built. */
public final class Jar implements AutoCloseable {
    private final Process process;
    private final Path log;

    private Jar(Process process, Path log) {
        this.process = process;
        this.log = log;
    }

    /** Starts it in a folder, which also gets its temporary files, in {@code tmp}. */
    public static Jar start(Path folder, List<String> javaOptions, List<String> arguments) {
        return start(folder, List.of(), javaOptions, arguments);
    }

    /** Starts it by way of another command, such as {@code env -i}. */
    public static Jar start(Path folder, List<String> launcher, List<String> javaOptions, List<String> arguments) {
        try {
            Path log = Files.createTempFile(folder, "output", ".log");
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp"))));
            command.addAll(0, launcher);
            command.addAll(javaOptions);
            command.addAll(List.of(
                    "-jar", Path.of("target/recordferry.jar").toAbsolutePath().toString()));
            command.addAll(arguments);
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile());
            builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
            return new Jar(builder.start(), log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** All that it has printed so far. */
    public String output() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean alive() {
        return process.isAlive();
    }

    public Result await() {
        int code = process.onExit().orTimeout(3, TimeUnit.MINUTES).join().exitValue();
        return new Result(code, output());
    }

    /** SIGTERM. */
    public Result stop() {
        process.destroy();
        return await();
    }

    /** SIGKILL. */
    @Override
    public void close() {
        process.destroyForcibly();
        await();
    }
}
