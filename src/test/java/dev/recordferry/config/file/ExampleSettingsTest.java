package dev.recordferry.config.file;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.config.Settings;
import dev.recordferry.config.StorageSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExampleSettingsTest {
    private static final Path EXAMPLE = Path.of("application.properties");

    @Test
    void loadsAsItStands() {
        Settings settings = SettingsFile.load(EXAMPLE, Map.of());

        PipelineSettings exporter = settings.exporters().get("primary").pipeline();
        PipelineSettings importer = settings.importers().get("primary").pipeline();
        assertThat(exporter.database().address()).isEqualTo("jdbc:postgresql://localhost:5432/shop");
        assertThat(exporter.cron()).containsExactly("0 25 4 * * ?");
        assertThat(importer.database().name()).isEqualTo("staging");
        assertThat(importer.storage())
                .isEqualTo(exporter.storage())
                .isEqualTo(new StorageSettings.Directory(
                        "transfer", Path.of("transfer").toAbsolutePath()));
    }

    @Test
    void loadsWithItsCommentedLines(@TempDir Path folder) throws IOException {
        String text = Files.readString(EXAMPLE)
                .replace("recordferry.storages.transfer.url=transfer", "")
                .replace("#recordferry", "recordferry")
                .replaceAll("\\{\\{env:\\w+}}", EncryptionKeys.generate());

        Settings settings = SettingsFile.load(Files.writeString(folder.resolve(EXAMPLE), text), Map.of());

        assertThat(settings.exporters().get("primary").pipeline().storage())
                .isInstanceOfSatisfying(
                        StorageSettings.S3.class, s3 -> assertThat(s3.bucket()).isEqualTo("shop-transfer"));
    }
}
