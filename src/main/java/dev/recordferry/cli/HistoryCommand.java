package dev.recordferry.cli;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.app.camel.Plugins;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Engine;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.history.HistoryCommands;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "history",
        description = "Records who changed a row, when, and what it was before.",
        synopsisSubcommandLabel = "COMMAND DATABASE",
        subcommands = {
            HistoryCommand.Enable.class,
            HistoryCommand.Disable.class,
            HistoryCommand.Show.class,
            HistoryCommand.At.class,
            HistoryCommand.Revert.class,
            HistoryCommand.Prune.class
        })
@SuppressWarnings("NullAway.Init")
final class HistoryCommand {
    @ParentCommand
    Main main;

    abstract static class OnDatabase implements Callable<Integer> {
        @ParentCommand
        HistoryCommand history;

        @Parameters(index = "0", paramLabel = "DATABASE", description = "The database's name in the settings.")
        String database;

        /** Reads the arguments, before anything connects. */
        abstract Consumer<HistoryCommands> job();

        @Override
        public Integer call() {
            Consumer<HistoryCommands> job = job();
            Console console = history.main.console();
            Consumer<String> out = line -> {
                console.out().println(line);
                if (console.out().checkError()) {
                    throw new FerryException(Problem.of("Stopped, because the output was closed"));
                }
            };
            Settings settings = history.main.settings();
            DatabaseSettings named = settings.databases().get(database);
            if (named == null) {
                String remedy = settings.databases().isEmpty()
                        ? "Add recordferry.databases." + database + ".url."
                        : "They have " + Wording.list(settings.databases().keySet()) + ".";
                throw new SettingsException("The settings have no database named " + database, remedy);
            }
            // The driver may be in plugins/.
            try (Plugins ignored = new Plugins(settings.folder());
                    HistoryEngine engine = Engine.of(named).open(named).history()) {
                job.accept(new HistoryCommands(engine, out, console.err()::println));
                return 0;
            }
        }
    }

    abstract static class OnTriggers extends OnDatabase {
        @Parameters(
                index = "1..*",
                arity = "1..*",
                paramLabel = "TABLE",
                description = "A table, such as orders or billing.invoice.")
        List<String> tables;

        @Option(names = "--print", description = "Prints the SQL for a migration tool instead of running it.")
        boolean print;
    }

    @Command(name = "enable", description = "Starts recording tables, or updates their triggers after a migration.")
    static final class Enable extends OnTriggers {
        @Option(names = "--exclude", paramLabel = "COLUMN", split = ",", description = "Stops recording a column.")
        List<String> exclude = new ArrayList<>();

        @Option(
                names = "--include",
                paramLabel = "COLUMN",
                split = ",",
                description = "Records a column that was excluded.")
        List<String> include = new ArrayList<>();

        @Option(
                names = "--renamed",
                paramLabel = "OLD=NEW",
                split = ",",
                description = "Keeps the history of a renamed column, on databases that do not track renames.")
        Map<String, String> renamed = new HashMap<>();

        @Override
        Consumer<HistoryCommands> job() {
            return histories -> histories.enable(tables, new HistoryCommands.Options(exclude, include, renamed), print);
        }
    }

    @Command(name = "disable", description = "Stops recording tables, and keeps what was recorded.")
    static final class Disable extends OnTriggers {
        @Override
        Consumer<HistoryCommands> job() {
            return histories -> histories.disable(tables, print);
        }
    }

    @Command(name = "show", description = "Prints the changes of a table or of one row, oldest first.")
    static final class Show extends OnDatabase {
        @Parameters(index = "1", paramLabel = "TABLE", description = "A table, such as orders or billing.invoice.")
        String table;

        @Parameters(
                index = "2",
                arity = "0..1",
                paramLabel = "KEY",
                description = "The row's primary key, such as 7, or 1,2 or a=1,b=2.")
        @Nullable
        String key;

        @Option(names = "--author", description = "Only changes by this author.")
        @Nullable
        String author;

        @Option(names = "--since", paramLabel = "TIME", description = HistoryTime.FORMS)
        @Nullable
        String since;

        @Option(
                names = "--json",
                description = "Prints a line of JSON for each entry, with at, author, operation, key and old.")
        boolean json;

        @Override
        Consumer<HistoryCommands> job() {
            Instant from = since == null ? null : HistoryTime.parse(since);
            return histories -> histories.show(table, key, author, from, json);
        }
    }

    abstract static class OnRow extends OnDatabase {
        @Parameters(index = "1", paramLabel = "TABLE", description = "A table, such as orders or billing.invoice.")
        String table;

        @Parameters(
                index = "2",
                paramLabel = "KEY",
                description = "The row's primary key, such as 7, or 1,2 or a=1,b=2.")
        String key;

        @Parameters(index = "3..*", paramLabel = "TIME", description = HistoryTime.FORMS)
        List<String> words = new ArrayList<>();

        @Option(
                names = {"--at", "--to", "--time"},
                paramLabel = "TIME",
                description = "Another way to give the time.")
        @Nullable
        String option;

        Instant time() {
            if (words.isEmpty() == (option == null)) {
                throw new SettingsException("Give one time, after the key or with --at", HistoryTime.FORMS);
            }
            return HistoryTime.parse(requireNonNullElse(option, String.join(" ", words)));
        }
    }

    @Command(name = "at", description = "Prints a row as it was at a given time.")
    static final class At extends OnRow {
        @Option(names = "--json", description = "Prints the row as JSON, or null if it did not exist.")
        boolean json;

        @Override
        Consumer<HistoryCommands> job() {
            Instant time = time();
            return histories -> histories.at(table, key, time, json);
        }
    }

    @Command(name = "revert", description = "Restores a row to how it was at a given time, and records that change.")
    static final class Revert extends OnRow {
        @Option(names = "--author", description = "The author to record. Default: the database user.")
        String author = "";

        @Option(names = "--dry-run", description = "Reverts the row in a transaction, and rolls it back.")
        boolean dryRun;

        @Override
        Consumer<HistoryCommands> job() {
            Instant time = time();
            return histories -> histories.revert(table, key, time, author, dryRun);
        }
    }

    @Command(name = "prune", description = "Deletes the entries that are older than a given time.")
    static final class Prune extends OnDatabase {
        @Parameters(
                index = "1..*",
                paramLabel = "TABLE",
                description = "The tables. Default: all. The time may follow them, instead of --before.")
        List<String> words = new ArrayList<>();

        @Option(
                names = {"--before", "--older-than", "--keep"},
                paramLabel = "TIME",
                description = HistoryTime.FORMS)
        @Nullable
        String before;

        @Option(names = "--dry-run", description = "Counts the entries without deleting them.")
        boolean dryRun;

        @Override
        Consumer<HistoryCommands> job() {
            int tables = words.size();
            for (int i = words.size() - 1; before == null && i >= 0; i--) {
                tables = HistoryTime.looksLikeOne(String.join(" ", words.subList(i, words.size()))) ? i : tables;
            }
            if (before == null && tables == words.size()) {
                throw new SettingsException(
                        "No time was given",
                        "Say which entries to remove, as with --before 2026-01-31 or --older-than 90d.");
            }
            Instant time = HistoryTime.parseUnambiguous(
                    requireNonNullElse(before, String.join(" ", words.subList(tables, words.size()))));
            List<String> chosen = words.subList(0, tables);
            return histories -> histories.prune(chosen, time, dryRun);
        }
    }
}
