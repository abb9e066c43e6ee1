package dev.recordferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.runtime.JitPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The policy rests on a class inside the JDK, and its failure is silent. */
class JitPolicyIT {
    private static final String OPEN = "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED";

    public static void main(String[] none) {
        System.out.print(JitPolicy.forShortCommand() + " " + JitPolicy.assumeFewRows());
    }

    @Test
    void theJvmTakesItIfThePackageIsOpenAndNoFileIsLeft(@TempDir Path folder) throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("with space"));

        assertThat(run(temporary, OPEN)).isEqualTo("true true");
        assertThat(run(temporary)).isEqualTo("false false");
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void itIsNotAppliedWhereExcludedCodeWouldBeInterpreted(@TempDir Path folder) throws IOException {
        assertThat(run(folder, OPEN, "-XX:-TieredCompilation")).isEqualTo("false false");
        assertThat(run(folder, OPEN, "-XX:CompilationMode=high-only")).isEqualTo("false false");
    }

    @Test
    void itIsPassedOverWithoutTheModuleOrATemporaryFolder(@TempDir Path folder) throws IOException {
        assertThat(run(folder, "--limit-modules=java.base")).isEqualTo("false false");
        assertThat(run(folder.resolve("missing"), OPEN)).isEqualTo("false false");
    }

    private static String run(Path temporary, String... options) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(options));
        command.addAll(List.of(
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path"),
                JitPolicyIT.class.getName()));
        Process java = new ProcessBuilder(command).start();
        return new String(java.getInputStream().readAllBytes(), UTF_8);
    }
}
