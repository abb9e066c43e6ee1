package dev.recordferry.config.file;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.recordferry.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

class DeployExamplesTest {
    @Test
    void theCronJobCarriesSettingsThatLoadWhereTheImageLooksForThem(@TempDir Path folder) throws IOException {
        JsonNode documents = new ObjectMapper()
                .valueToTree(new Load(LoadSettings.builder().build())
                        .loadAllFromString(Files.readString(Path.of("examples/deploy/cronjob.yaml")))
                        .iterator());
        String text = documents.at("/0/data/application.properties").asText().replace("}}", ":example}}");

        Settings settings =
                SettingsFile.load(Files.writeString(folder.resolve("application.properties"), text), Map.of());

        assertThat(settings.exporters()).containsOnlyKeys("primary");
        assertThat(Files.readAllLines(Path.of("examples/deploy/Dockerfile")))
                .contains("WORKDIR " + documents.findValue("mountPath").asText());
    }

    @Test
    void theManualShowsTheUnitAndTheDockerfileAsTheyAre() throws IOException {
        for (String file : List.of("recordferry.service", "Dockerfile")) {
            List<String> lines = Files.readAllLines(Path.of("examples/deploy", file)).stream()
                    .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                    .toList();

            assertThat(Files.readAllLines(Path.of("docs/deploying.md"))).containsSubsequence(lines);
        }
    }
}
