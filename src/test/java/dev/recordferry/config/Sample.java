package dev.recordferry.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.recordferry.config.file.SettingsFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A valid settings file in a folder, to which a test adds lines. They come first, and replace those with their keys. */
public record Sample(Path folder) {
    public static final String DATABASE = "recordferry.databases.shop.";
    public static final String STORAGE = "recordferry.storages.box.";
    public static final String EXPORTER = "recordferry.exporters.out.";
    public static final String IMPORTER = "recordferry.importers.in.";

    private static final List<String> BASE = List.of(
            DATABASE + "url=jdbc:h2:mem:shop",
            STORAGE + "url=box",
            EXPORTER + "database=shop",
            EXPORTER + "storage=box",
            EXPORTER + "pathPrefix=nightly",
            IMPORTER + "database=shop",
            IMPORTER + "storage=box",
            IMPORTER + "pathPrefix=nightly");

    public static String text(String... lines) {
        Stream<String> rest = BASE.stream()
                .filter(base ->
                        Stream.of(lines).noneMatch(line -> line.startsWith(base.substring(0, base.indexOf('=') + 1))));
        return Stream.concat(Stream.of(lines), rest).collect(Collectors.joining("\n", "", "\n"));
    }

    public Path write(byte[] bytes) {
        try {
            return Files.write(folder.resolve("application.properties"), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Settings load(String... lines) {
        return load(Map.of(), lines);
    }

    public Settings load(Map<String, String> overrides, String... lines) {
        return SettingsFile.load(write(text(lines).getBytes(UTF_8)), overrides);
    }

    public ExporterSettings exporter(String... lines) {
        return load(lines).exporters().get("out");
    }

    public PipelineSettings pipeline(String... lines) {
        return exporter(lines).pipeline();
    }

    public ImporterSettings importer(String... lines) {
        return load(lines).importers().get("in");
    }

    /** The message that these lines are refused with. */
    public String refusal(String... lines) {
        SettingsException refusal = catchThrowableOfType(SettingsException.class, () -> load(lines));
        assertThat(refusal).as("refusal").isNotNull().hasNoCause();
        return refusal.getMessage();
    }
}
