package dev.recordferry.cli;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.Notify;
import dev.recordferry.app.pipeline.BackfillPipeline;
import dev.recordferry.backfill.BackfillOptions;
import dev.recordferry.backfill.BackfillOptions.Start;
import dev.recordferry.backfill.BackfillStatus;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "backfill", description = "Fills a column of a large, live table without long locks.")
final class BackfillCommand extends Subcommand {

    @Parameters(arity = "0..1", paramLabel = "NAME", description = "The task in backfills/NAME.yaml.")
    @Nullable
    String name;

    @Option(names = "--list", description = "Lists the tasks and their state, without running any.")
    boolean list;

    @Option(names = "--dry-run", description = "Shows and runs the first batch, and rolls it back.")
    boolean dryRun;

    @Option(names = "--restart", description = "Discards the saved position, and begins at the first row.")
    boolean restart;

    @Option(names = "--resume", description = "Continues from the saved position although the task has changed.")
    boolean resume;

    @Override
    public Integer call() {
        if (list && (dryRun || restart || resume)) {
            throw new SettingsException("--list goes with no other option", "Give it alone.");
        }
        if (restart && resume) {
            throw new SettingsException(
                    "--restart and --resume exclude each other", "Give either --restart or --resume.");
        }
        if (list) {
            return list();
        }
        String task = name;
        if (task == null) {
            throw new SettingsException("Name the task to run", "`backfill --list` shows them.");
        }
        Start start = restart ? Start.RESTART : resume ? Start.RESUME : Start.USUAL;
        BackfillOptions options =
                new BackfillOptions(dryRun, start, main.console().terminal());
        return main.runEach(
                ferry -> List.of(ferry.backfill(task)),
                "Backfilling",
                Notify.unlessDryRun(dryRun),
                backfill -> backfill.backfill(options));
    }

    private int list() {
        Settings settings = main.settings();
        try (Ferry ferry = new Ferry(settings, title -> main.console())) {
            List<BackfillStatus> all = (name == null ? ferry.backfills() : List.of(ferry.backfill(name)))
                    .stream().map(BackfillPipeline::status).toList();
            if (all.isEmpty()) {
                Path folder = settings.backfills().folder();
                main.console().line("There is no task in " + folder + ". docs/backfill.md shows how to write one.");
            }
            all.forEach(status -> status.lines().forEach(main.console()::line));
            return all.stream().anyMatch(status -> status.phase() == BackfillStatus.Phase.UNKNOWN) ? 1 : 0;
        }
    }
}
