package dev.recordferry.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.ParentCommand;

/** A command directly below {@link Main}. It returns the exit code. */
abstract class Subcommand implements Callable<Integer> {
    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    Main main;
}
