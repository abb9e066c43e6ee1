package dev.recordferry.cli;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.Notify;
import dev.recordferry.app.pipeline.Component;
import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.app.pipeline.ImportPipeline;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.model.runtime.Outcome;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;

@Command(name = "sync", description = "Runs export, import and verify, and stops at the first that fails.")
final class SyncCommand extends PipelineCommand {
    @Override
    public Integer call() {
        Settings settings = main.settings();
        try (Ferry ferry = new Ferry(settings, title -> main.console());
                ShutdownHook ignored = ShutdownHook.interrupt(ferry)) {
            if (settings.exporters().values().stream().noneMatch(it -> selects(it.pipeline()))
                    || settings.importers().values().stream().noneMatch(it -> selects(it.pipeline()))) {
                throw new SettingsException(
                        "`sync` needs an exporter and an importer "
                                + (name == null ? "that are enabled" : "named " + name),
                        "For one side alone, run `export` or `import`.");
            }
            return sync(ferry, ferry.exporters(name), ferry.importers(name));
        }
    }

    private int sync(Ferry ferry, List<ExportPipeline> exporters, List<ImportPipeline> importers) {
        String again = "`sync" + (name == null ? "" : " " + name) + "` again";
        int code = step(
                ferry, exporters, "Exporting", Notify.AS_RUN, it -> it.export(new ExportOptions(false, false, false)));
        if (code != 0) {
            return end(code, "The export failed, so nothing was imported. Correct that, and run " + again + ".");
        }
        code = step(ferry, importers, "Importing", Notify.AS_RUN, it -> it.importPending(ImportOptions.SCHEDULED));
        if (code != 0) {
            return end(code, "The export is published, and the import failed. Correct that, and run " + again + ".");
        }
        code = step(ferry, importers, "Verifying", Notify.AS_VERIFICATION, ImportPipeline::verify);
        if (code != 0) {
            return end(code, "The import is committed, and its verification failed. Correct that, and run `verify`.");
        }
        return end(0, "Next, run " + again + " to copy what has changed, or leave that to `run` and a cron setting.");
    }

    private <T extends Component> int step(
            Ferry ferry, List<T> pipelines, String doing, Notify notify, Function<T, Outcome> job) {
        for (T pipeline : pipelines) {
            int code = main.runOne(ferry, pipeline, doing + " " + pipeline.name(), notify, job);
            if (code != 0) {
                return code;
            }
        }
        return 0;
    }

    private int end(int code, String next) {
        main.console().line(next);
        return code;
    }
}
