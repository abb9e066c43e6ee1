package dev.recordferry.cli;

import dev.recordferry.api.Command;
/** The {@code backfill} command. */
@Command(name = "backfill", description = "Fills a column of a large, live table without long locks.")
final class BackfillCommand {}
