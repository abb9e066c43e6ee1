package dev.recordferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.model.runtime.JitPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The policy rests on a class inside the JDK, and its failure is silent. */
class JitPolicyIT {
    public static void main(String[] none) {
        System.out.print(JitPolicy.forShortCommand() + " " + JitPolicy.assumeFewRows());
    }

    @Test
    void theJvmTakesItIfThePackageIsOpenAndNoFileIsLeft(@TempDir Path folder) throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("with space"));

        assertThat(run(temporary, "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED"))
                .isEqualTo("true true");
        assertThat(run(temporary, "-Xmx32m")).isEqualTo("false false");
        assertThat(temporary).isEmptyDirectory();
    }

    private static String run(Path temporary, String option) throws IOException {
        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        option,
                        "-Djava.io.tmpdir=" + temporary,
                        "-cp",
                        System.getProperty("java.class.path"),
                        JitPolicyIT.class.getName())
                .start();
        return new String(java.getInputStream().readAllBytes(), UTF_8);
    }
}
