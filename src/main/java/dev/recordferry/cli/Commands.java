package dev.recordferry.cli;

import dev.recordferry.app.Notify;
import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.app.pipeline.ImportPipeline;
import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.config.SettingsException;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.plan.StopAt;
import dev.recordferry.model.runtime.JitPolicy;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The commands that only pass their options on. */
final class Commands {
    private Commands() {}

    /** Not for several pipelines, since a small one might hold the compiler back for a large one. */
    private static <T> List<T> assumingFewRows(List<T> pipelines) {
        if (pipelines.size() == 1) {
            JitPolicy.assumeFewRows();
        }
        return pipelines;
    }

    @Command(
            name = "export",
            description = "Writes the source's changes since the last export to the bucket, as a new run.")
    static final class Export extends PipelineCommand {
        @Option(
                names = "--full",
                description = "Includes the unchanged rows too, so that a new target can start from this run.")
        boolean full;

        @Option(
                names = "--restart",
                description =
                        "Discards the earlier runs and starts over, for a source that was replaced. Importers then need --resync.")
        boolean restart;

        @Option(names = "--dry-run", description = "Shows what it would export, and writes nothing.")
        boolean dryRun;

        @Option(
                names = "--release",
                description =
                        "Drops the replication slot and publication that capture=log created in the source. Exports nothing.")
        boolean release;

        @Override
        public Integer call() {
            if (release && (full || restart || dryRun)) {
                throw new SettingsException("--release goes with no other option", "Give it alone.");
            }
            ExportOptions options = new ExportOptions(full, restart, dryRun);
            return release
                    ? main.runEach(ferry -> ferry.exporters(name), "Releasing", ExportPipeline::release)
                    : main.runEach(
                            ferry -> assumingFewRows(ferry.exporters(name)),
                            "Exporting",
                            Notify.unlessDryRun(dryRun),
                            pipeline -> pipeline.export(options));
        }
    }

    @Command(name = "import", description = "Applies the bucket's new runs to the target.")
    static final class Import extends PipelineCommand {
        @Option(names = "--adopt", description = "Allows the first import into tables that already hold rows.")
        boolean adopt;

        @Option(
                names = "--resync",
                description = "Reloads from the newest full run, and removes rows that the source lacks.")
        boolean resync;

        @Option(names = "--dry-run", description = "Runs the import in a transaction, and rolls it back.")
        boolean dryRun;

        @Option(
                names = "--to",
                paramLabel = "RUN|TIME|latest",
                description = {
                    "Imports up to this run or time, and keeps the target there until you pass --to latest."
                            + " To go back to an earlier run, add --resync.",
                    HistoryTime.FORMS
                })
        @Nullable
        String to;

        @Override
        public Integer call() {
            ImportOptions options =
                    new ImportOptions(adopt, resync, dryRun, Set.of(), to == null ? null : stopAt(to.strip()));
            return main.runEach(
                    ferry -> resync ? ferry.importers(name) : assumingFewRows(ferry.importers(name)),
                    "Importing",
                    Notify.unlessDryRun(dryRun),
                    each -> each.importPending(options));
        }

        private static StopAt stopAt(String text) {
            if (text.equalsIgnoreCase("latest")) {
                return new StopAt.Latest();
            }
            if (text.matches("\\d{1,18}")) {
                return new StopAt.Run(Long.parseLong(text));
            }
            if (!HistoryTime.looksLikeOne(text)) {
                throw new SettingsException(
                        "--to " + text + " names no run",
                        "Give a run's number, latest, or a time. " + HistoryTime.FORMS);
            }
            return new StopAt.Time(HistoryTime.parse(text));
        }
    }

    @Command(
            name = "verify",
            description = "Compares the target with what was exported, and lists the keys of rows that differ.")
    static final class Verify extends PipelineCommand {
        @Override
        public Integer call() {
            return main.runEach(
                    ferry -> ferry.importers(name), "Verifying", Notify.AS_VERIFICATION, ImportPipeline::verify);
        }
    }

    @Command(name = "key", description = "Generates a key for the encryptionKey setting.")
    static final class Key extends Subcommand {
        @Override
        public Integer call() {
            main.console().out().println(EncryptionKeys.generate());
            return 0;
        }
    }

    @Command(
            name = "completion",
            description = {
                "Prints a tab completion script for bash or zsh.",
                "It needs an alias or script named recordferry. Save it and load it:",
                "  recordferry completion > completion.sh && source ./completion.sh"
            })
    static final class Completion extends Subcommand {
        @Spec
        @SuppressWarnings("NullAway.Init")
        CommandSpec command;

        @Override
        public Integer call() {
            CommandSpec root = command.root();
            String script = AutoComplete.bash(root.name(), root.commandLine());
            main.console().out().append(script).flush();
            return 0;
        }
    }
}
