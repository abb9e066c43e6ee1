package dev.recordferry.config.file;

import static java.util.concurrent.TimeUnit.HOURS;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.MaskSettings;
import dev.recordferry.config.PerTable;
import dev.recordferry.config.PipelineSettings;
import dev.recordferry.config.StorageSettings;
import dev.recordferry.config.SubsetSettings;
import dev.recordferry.config.TablePattern;
import dev.recordferry.config.syntax.Section;
import dev.recordferry.config.syntax.ValueParsers;
import dev.recordferry.config.syntax.ValueSyntax;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads each {@code recordferry.exporters.<name>}, and checks that no two exporters write to one folder. */
final class ExporterSection {
    private final PipelineSection pipelines;
    private final MaskFiles maskFiles;
    private final List<PipelineSettings> enabled = new ArrayList<>();

    ExporterSection(PipelineSection pipelines, MaskFiles maskFiles) {
        this.pipelines = pipelines;
        this.maskFiles = maskFiles;
    }

    Optional<ExporterSettings> read(Section section) {
        Optional<PipelineSettings> pipeline = pipelines.read(section);
        boolean logCapture = section.chooses("capture", "scan", "log");
        long maxFileBytes =
                section.optional("maxFileSizeMB", ValueParsers::megabytes).orElse(100L * 1024 * 1024);
        int batchSize = section.optional("batchSize", ValueParsers::count).orElse(100_000);
        Duration retention = section.optional("dataRetentionHours", text -> ValueParsers.duration(text, HOURS, 168))
                .orElse(Duration.ofDays(7));
        PerTable<String> where = section.perTable("where", ValueSyntax.SQL, text -> text);
        PerTable<List<String>> keys = section.perTable("key", ValueSyntax.PLAIN, ValueParsers::columns);
        List<TablePattern> excludedObjects =
                section.optional("excludedObjects", ValueParsers::objects).orElse(List.of());
        List<TablePattern> trustedObjects =
                section.optional("trustedObjects", ValueParsers::objects).orElse(List.of());
        MaskSettings masks = MaskSection.read(section, maskFiles);
        SubsetSettings subset = SubsetSection.read(section, pipeline.map(PipelineSettings::database));
        if (masks.enabled()
                && pipeline.filter(found -> found.earliestDate() != null).isPresent()) {
            section.addError(
                    "earliestDate",
                    "It cannot go with masks: the restored copy that it starts from is not masked. Remove it, so that the first run sends every row.");
        }
        pipeline.filter(PipelineSettings::enabled).ifPresent(found -> claimFolder(section, found));
        return pipeline.map(found -> new ExporterSettings(
                found,
                logCapture,
                maxFileBytes,
                batchSize,
                retention,
                where,
                keys,
                masks,
                excludedObjects,
                trustedObjects,
                subset));
    }

    private void claimFolder(Section section, PipelineSettings pipeline) {
        String folder = location(pipeline);
        enabled.stream()
                .filter(other -> owns(location(other), folder) || owns(folder, location(other)))
                .findFirst()
                .ifPresent(other -> section.addError(
                        "pathPrefix",
                        "It would write among the files of exporter " + other.name()
                                + ". Give each its own pathPrefix, or set enabled=false on one."));
        enabled.add(pipeline);
    }

    private static boolean owns(String folder, String other) {
        return folder.equals(other)
                || Stream.of("runs/", "data/", "state/").anyMatch(own -> other.startsWith(folder + own));
    }

    /** The same text, ending in a slash, however storage and prefix share the path between them. */
    private static String location(PipelineSettings pipeline) {
        String root = pipeline.storage() instanceof StorageSettings.S3 s3
                ? String.valueOf(s3.endpoint()).toLowerCase(Locale.ROOT) + "/" + s3.bucket() + "/" + s3.folder()
                : ((StorageSettings.Directory) pipeline.storage()).path().toString();
        return (root + "/" + pipeline.pathPrefix() + "/").replaceAll("[/\\\\]+", "/");
    }
}
