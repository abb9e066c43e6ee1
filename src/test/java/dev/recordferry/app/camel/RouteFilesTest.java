package dev.recordferry.app.camel;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RouteFilesTest {
    @TempDir
    Path folder;

    @Test
    void theReleasedCopiesCountAsUneditedWithAnyLineEndingsAndComments() throws IOException {
        for (String name : RouteFiles.builtInNames()) {
            Path released = Path.of("src/test/resources/released/routes", name);
            String saved = "\uFEFF# Mine\r\n\r\n" + Files.readString(released).replace("\n", " # why\r\n");

            assertThat(RouteFiles.isUnedited(name, released)).as(name).isTrue();
            assertThat(RouteFiles.isUnedited(name, Files.writeString(folder.resolve(name), saved)))
                    .as(name)
                    .isTrue();
        }
    }

    @Test
    void aChangedStepIsAnEdit() throws IOException {
        String name = "export-filter.yaml";
        String builtIn = Files.readString(Path.of("routes", name));
        for (String edited : List.of(
                builtIn + "          - stop: {}\n",
                builtIn + "# A comment ends at a lone CR\r          - stop: {}\n",
                builtIn.replace("${body}", "${body} #1"),
                builtIn.replace("- log:", "# - log:"),
                builtIn.replace("- log:", "  - log:"))) {
            assertThat(RouteFiles.isUnedited(name, Files.writeString(folder.resolve(name), edited)))
                    .as(edited)
                    .isFalse();
        }
    }
}
