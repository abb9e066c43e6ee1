package dev.recordferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Result;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitTest {
    @TempDir
    Path folder;

    private static Result init(Path into, String... options) {
        StringWriter output = new StringWriter();
        PrintWriter both = new PrintWriter(output, true);
        return new Result(
                Main.run(
                        new Console(both, both, false),
                        ArrayUtils.addAll(new String[] {"init", into.toString()}, options)),
                output.toString());
    }

    @Test
    void whatIsThereIsKeptHoweverItsNameIsSpelled() throws IOException {
        Path settings = Files.writeString(folder.resolve("application.properties"), "mine");
        Path routes = Files.createDirectory(folder.resolve("routes"));
        Path filter = Files.writeString(routes.resolve("Export-Filter.yml"), "my filter");
        Files.copy(Path.of("routes/import.yaml"), routes.resolve("import.yaml"));

        Result result = init(folder)
                .succeeded()
                .says(
                        "Kept " + settings + ", which differs",
                        "Kept " + filter + ", which differs",
                        "Wrote " + routes.resolve("failure.yaml"));

        assertThat(result.output().lines()).contains("Kept  " + routes.resolve("import.yaml"));
        assertThat(settings).hasContent("mine");
        assertThat(filter).hasContent("my filter");
        assertThat(routes.resolve("export-filter.yaml")).doesNotExist();
    }

    @Test
    void onlyTheRoutesForEditingAreWrittenUnlessAllAreAskedFor() {
        init(folder).succeeded();
        assertThat(folder.resolve("routes").toFile().list())
                .containsExactlyInAnyOrder("export-filter.yaml", "import-filter.yaml", "failure.yaml", "follow.yaml");

        assertThat(init(folder, "--all-routes").succeeded().output()).doesNotContain("differs");
        assertThat(folder.resolve("routes").toFile().list())
                .containsExactlyInAnyOrder(Path.of("routes").toFile().list());
    }

    @Test
    void aFileInPlaceOfTheFolderIsRefused() throws IOException {
        Path file = Files.writeString(folder.resolve("notes"), "mine");
        Path routes = Files.writeString(folder.resolve("routes"), "mine");

        init(file).failed(2, file.toString(), "init FOLDER");
        init(folder).failed(2, routes + " is not a folder");

        assertThat(file).hasContent("mine");
        assertThat(folder.resolve("application.properties")).doesNotExist();
    }
}
