package dev.recordferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Jar;
import dev.recordferry.testing.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The built jar in an empty folder. */
class NewcomerIT {
    @TempDir
    Path folder;

    private Result jar(String... arguments) {
        return Jar.start(folder, List.of(), List.of(arguments)).await().succeeded();
    }

    @Test
    void initWritesTheExampleAndEveryRouteAndASyncRunsThroughThem() throws SQLException {
        jar("init", "--all-routes").says("Wrote application.properties");

        assertThat(folder.resolve("application.properties")).hasSameBinaryContentAs(Path.of("application.properties"));
        assertThat(requireNonNull(new File("routes").list()))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(folder.resolve("routes").resolve(name))
                        .hasSameBinaryContentAs(Path.of("routes", name)));

        try (Connection source = DriverManager.getConnection("jdbc:h2:" + folder.resolve("production"), "reader", "")) {
            source.createStatement().execute("CREATE TABLE item (id int PRIMARY KEY) AS VALUES 1, 2");
        }
        String production = "--set=databases.production.url=jdbc:h2:./production";
        String staging = "--set=databases.staging.url=jdbc:h2:./staging";
        jar("export", production, staging).says("Published full run 1: 2 records");
        jar("import", production, staging).says("Imported run 1");
    }

    @Test
    void bashCompletesCommandsAndOptions() throws IOException {
        Files.writeString(folder.resolve("completion"), jar("completion").output());
        Process bash =
                new ProcessBuilder("bash", "-c", """
                        source ./completion
                        for COMP_LINE in 'recordferry exp' 'recordferry import --res'; do
                          COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                          _complete_recordferry; echo "${COMPREPLY[@]}"
                        done
                        """).directory(folder.toFile()).start();

        assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8).lines())
                .containsExactly("export", "--resync");
    }

    @Test
    void itKnowsItsVersion() {
        assertThat(jar("--version").output().strip()).matches("RecordFerry \\d+\\.\\d+\\.\\d+\\S*");
    }
}
