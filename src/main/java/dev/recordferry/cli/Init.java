package dev.recordferry.cli;

import picocli.CommandLine.Command;

/** The {@code init} command. */
@Command(name = "init", description = "Writes commented settings and the editable routes into a folder.")
final class Init {}
