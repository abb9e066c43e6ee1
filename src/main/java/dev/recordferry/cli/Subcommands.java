package dev.recordferry.cli;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The commands. Reading one's options is slow next to a short run, so only those that may be meant are read. */
final class Subcommands {
    static final List<Class<?>> ALL = List.of(
            Demo.class,
            Init.class,
            Staying.Run.class,
            Commands.Check.class,
            Commands.Export.class,
            Commands.Import.class,
            Commands.Verify.class,
            Staying.Follow.class,
            HistoryCommand.class,
            BackfillCommand.class,
            Status.class,
            Inspect.class,
            NewKey.class,
            Completion.class);

    /** With these, all commands are shown. */
    private static final Set<String> LISTING = Set.of("-h", "--help", "completion");

    private Subcommands() {}

    static CommandLine of(Main main, List<String> arguments) {
        List<Class<?>> named = ALL.stream()
                .filter(command ->
                        arguments.contains(command.getAnnotation(Command.class).name()))
                .toList();
        CommandLine line = new CommandLine(main);
        (named.isEmpty() || !Collections.disjoint(arguments, LISTING) ? ALL : named).forEach(line::addSubcommand);
        return line;
    }
}
