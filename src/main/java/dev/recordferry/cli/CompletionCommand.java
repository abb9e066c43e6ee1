package dev.recordferry.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        description = {
            "Prints a script with which bash or zsh completes commands.",
            "With a script or an alias named recordferry, save it and load it:",
            "  recordferry completion > completion.sh && source ./completion.sh"
        })
final class CompletionCommand implements Runnable {
    @Spec
    @SuppressWarnings("NullAway.Init")
    CommandSpec command;

    @Override
    public void run() {
        CommandSpec root = command.root();
        command.commandLine()
                .getOut()
                .append(AutoComplete.bash(root.name(), root.commandLine()))
                .flush();
    }
}
