package dev.recordferry.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Finds the programs of servers that a machine may lack. With RECORDFERRY_REQUIRE_SERVERS set, a missing one is a failure. */
public final class Installed {
    private static final Set<String> LEFT_OUT = ConcurrentHashMap.newKeySet();

    private Installed() {}

    public static Optional<Path> program(String name) {
        return Stream.of((System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator, -1))
                .map(place -> Path.of(place).resolve(name))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Leaves the test out, and says so once for its suite, unless the program is there. */
    public static void assume(String name) {
        if (program(name).isEmpty()) {
            assertThat(System.getenv("RECORDFERRY_REQUIRE_SERVERS"))
                    .as(name + " is not installed")
                    .isNull();
            StackWalker.getInstance()
                    .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                            .filter(suite -> suite.startsWith("dev.recordferry.") && !suite.contains(".testing."))
                            .findFirst())
                    .filter(LEFT_OUT::add)
                    .ifPresent(suite -> System.err.println("Left out, since " + name + " is not installed: " + suite));
            org.junit.jupiter.api.Assumptions.abort(name + " is not installed");
        }
    }
}
