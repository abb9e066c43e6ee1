package dev.recordferry.cli;

import picocli.CommandLine.Command;

/** The {@code inspect} command. */
@Command(name = "inspect", description = "Lists the runs in the bucket, or prints their rows.")
final class Inspect {}
