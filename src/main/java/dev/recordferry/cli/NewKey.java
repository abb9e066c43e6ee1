package dev.recordferry.cli;

import picocli.CommandLine.Command;

/** The {@code key} command. */
@Command(name = "key", description = "Prints a new encryptionKey.")
final class NewKey {}
