package dev.recordferry.cli;

import dev.recordferry.app.Notify;
import dev.recordferry.app.pipeline.ExportPipeline;
import dev.recordferry.app.pipeline.ImportPipeline;
import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.config.SettingsException;
import dev.recordferry.exporter.plan.ExportOptions;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.importer.plan.StopAt;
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

    @Command(name = "export", description = "Publishes one run now: what changed at the source since the last.")
    static final class Export extends PipelineCommand {
        @Option(names = "--full", description = "Also includes every row, so that a new target can start from it.")
        boolean full;

        @Option(
                names = "--restart",
                description = "Begins a new stream, after the source was replaced. Importers then need --resync.")
        boolean restart;

        @Option(names = "--dry-run", description = "Shows what it would export, and writes nothing.")
        boolean dryRun;

        @Option(
                names = "--release",
                description =
                        "Exports nothing, and drops what capture=log keeps in the source: its slot and publication.")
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
                            ferry -> ferry.exporters(name),
                            "Exporting",
                            Notify.unlessDryRun(dryRun),
                            pipeline -> pipeline.export(options));
        }
    }

    @Command(name = "import", description = "Applies the pending runs to the target.")
    static final class Import extends PipelineCommand {
        @Option(names = "--adopt", description = "Allows the first import into tables that already hold rows.")
        boolean adopt;

        @Option(
                names = "--resync",
                description = "Reloads from the newest full run, and removes rows that the source lacks.")
        boolean resync;

        @Option(names = "--dry-run", description = "Runs the import in a transaction, and rolls that back.")
        boolean dryRun;

        @Option(
                names = "--to",
                paramLabel = "RUN|TIME|latest",
                description = {
                    "Stops at that run, or the newest run at or before that time, and holds the target there until --to latest."
                            + " Going back needs --resync.",
                    HistoryTime.FORMS
                })
        @Nullable
        String to;

        @Override
        public Integer call() {
            ImportOptions options =
                    new ImportOptions(adopt, resync, dryRun, Set.of(), to == null ? null : stopAt(to.strip()));
            return main.runEach(
                    ferry -> ferry.importers(name),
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
            description = "Compares the target with the exporter's digests, and names the keys that differ.")
    static final class Verify extends PipelineCommand {
        @Override
        public Integer call() {
            return main.runEach(
                    ferry -> ferry.importers(name), "Verifying", Notify.AS_VERIFICATION, ImportPipeline::verify);
        }
    }

    @Command(name = "key", description = "Prints a new encryptionKey.")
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
                "Prints a script with which bash or zsh completes commands.",
                "With a script or an alias named recordferry, save it and load it:",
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
