package dev.recordferry.cli;

import picocli.CommandLine.Command;

/** The {@code history} commands. */
@Command(name = "history", description = "Records who changed a row, when, and what it was before.")
final class HistoryCommand {}
