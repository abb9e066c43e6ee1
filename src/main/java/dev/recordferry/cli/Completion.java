package dev.recordferry.cli;

import picocli.CommandLine.Command;

/** The {@code completion} command. */
@Command(name = "completion", description = "Prints a script with which bash or zsh completes commands.")
final class Completion {}
