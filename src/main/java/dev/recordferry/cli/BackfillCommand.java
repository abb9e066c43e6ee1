package dev.recordferry.cli;

import picocli.CommandLine.Command;

/** The {@code backfill} command. */
@Command(name = "backfill", description = "Fills a column of a large, live table without long locks.")
final class BackfillCommand {}
