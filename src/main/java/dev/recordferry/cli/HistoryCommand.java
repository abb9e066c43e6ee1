package dev.recordferry.cli;

import dev.recordferry.api.Command;
/** The {@code history} commands. */
@Command(name = "history", description = "Records who changed a row, when, and what it was before.")
final class HistoryCommand {}
