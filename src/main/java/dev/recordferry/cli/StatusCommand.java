package dev.recordferry.cli;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.pipeline.BackfillPipeline;
import dev.recordferry.app.pipeline.Component;
import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.app.pipeline.FollowPipeline;
import dev.recordferry.app.pipeline.ImportPipeline;
import dev.recordferry.backfill.BackfillStatus;
import dev.recordferry.exporter.ExporterStatus;
import dev.recordferry.follow.FollowerStatus;
import dev.recordferry.importer.ImporterStatus;
import dev.recordferry.stream.codec.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows position, lag, the last error, and when the next needed run expires.")
final class StatusCommand extends PipelineCommand {
    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    private record All(
            boolean healthy,
            List<ExporterStatus> exporters,
            List<ImporterStatus> importers,
            List<FollowerStatus> followers,
            List<BackfillStatus> backfills) {}

    @Override
    public Integer call() {
        List<ExporterStatus> exporters = new ArrayList<>();
        List<ImporterStatus> importers = new ArrayList<>();
        List<FollowerStatus> followers = new ArrayList<>();
        List<BackfillStatus> backfills = new ArrayList<>();
        try (Ferry ferry = new Ferry(main.settings(), title -> main.console())) {
            for (Component pipeline : ferry.components(name)) {
                if (pipeline instanceof ExportPipeline exporter) {
                    exporters.add(exporter.status());
                } else if (pipeline instanceof ImportPipeline importer) {
                    importers.add(importer.status());
                } else if (pipeline instanceof FollowPipeline follower) {
                    followers.add(follower.status());
                } else if (pipeline instanceof BackfillPipeline backfill) {
                    backfills.add(backfill.status());
                }
            }
        }
        boolean healthy = exporters.stream().allMatch(ExporterStatus::healthy)
                && importers.stream().allMatch(ImporterStatus::healthy)
                && followers.stream().allMatch(FollowerStatus::healthy);
        if (json) {
            main.console()
                    .out()
                    .println(Json.writeWithNulls(new All(healthy, exporters, importers, followers, backfills)));
        } else {
            exporters.forEach(status -> status.lines().forEach(main.console()::line));
            importers.forEach(status -> status.lines().forEach(main.console()::line));
            followers.forEach(status -> status.lines().forEach(main.console()::line));
            backfills.forEach(status -> status.lines().forEach(main.console()::line));
        }
        return healthy ? 0 : 1;
    }
}
