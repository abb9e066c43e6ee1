package dev.recordferry.cli;

import static dev.recordferry.testing.PostgresServer.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Jar;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The README's demo and first sync, as a shell runs them. */
class FirstSyncIT {
    private static final String PROMPT = "$ ";

    @TempDir
    Path folder;

    @Test
    void theDemoPrintsWhatTheReadmeShows() throws IOException {
        List<String> session = consoleUnder("## The demo");

        Result demo = shell("", session.get(0).substring(PROMPT.length())).succeeded();

        assertThat(withoutFigures(demo.output())).containsSubsequence(outputOf(session));
    }

    @Test
    void theReadmesThreeCommandsMakeAMaskedCopy() throws IOException {
        List<String> session = consoleUnder("## A first sync");
        List<String> commands = session.stream()
                .filter(line -> line.startsWith(PROMPT))
                .map(line -> line.substring(PROMPT.length()))
                .toList();
        assertThat(commands).hasSize(3);
        PostgresServer server = PostgresServer.shared();
        try (var source = server.newDatabase("reader");
                var target = server.newDatabase("owner")) {
            source.run("""
                    CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE);
                    INSERT INTO users SELECT n, 'person' || n || '@corp.test' FROM generate_series(1, 1000) n""");
            String host = "127.0.0.1:" + server.port();
            // The source's password is in its URL, and the target's in a password file.
            Files.writeString(folder.resolve("pgpass"), host + ":*:owner:" + PASSWORD + "\n");
            String environment =
                    "export PGPASSFILE=pgpass DATABASE_URL='postgres://reader:%s@%s/%s?connect_timeout=30' STAGING_URL=postgresql://owner@%2$s/%s"
                            .formatted(PASSWORD.replace("-", "%2D"), host, source.name(), target.name());

            String output = shell(environment, commands.get(0)).succeeded().output();
            shell(environment, commands.get(2)).failed(2, "check --write-masks", "nothing was imported");
            output += shell(environment, commands.get(1)).succeeded().output();
            output += shell(environment, commands.get(2)).succeeded().output();

            assertThat(target.value(
                            "SELECT count(DISTINCT email), count(*) FILTER (WHERE email LIKE '%corp.test') FROM users"))
                    .isEqualTo("1000|0");
            assertThat(withoutFigures(output)).containsSubsequence(outputOf(session));
            Path secret = folder.resolve("secrets/mask-secret");
            assertThat(output + Files.readString(folder.resolve("application.properties")))
                    .doesNotContain(PASSWORD, "%2D", Files.readString(secret).strip());
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
                    .isEqualTo("rw-------");
            assertThat(secret.resolveSibling(".gitignore")).hasContent("*");
        }
    }

    private static List<String> consoleUnder(String heading) throws IOException {
        String section = StringUtils.substringAfter(Files.readString(Path.of("README.md")), heading);
        return StringUtils.substringBetween(section, "```console\n", "```")
                .lines()
                .toList();
    }

    private static List<String> outputOf(List<String> session) {
        return session.stream()
                .filter(line -> !line.startsWith(PROMPT) && !line.equals("…"))
                .map(FirstSyncIT::withoutFigures)
                .toList();
    }

    private static String withoutFigures(String text) {
        return text.replaceAll("\\d[\\d.,]*( m?s\\b)?", "0").replaceAll(" +", " ");
    }

    private Result shell(String environment, String command) {
        String script = environment + "\njava=(\"$@\"); recordferry() { \"${java[@]}\" \"$@\"; }\n" + command;
        return Jar.start(folder, List.of("bash", "-c", script, "bash"), List.of(), List.of())
                .await();
    }
}
