package dev.recordferry.cli;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** What the commands that serve exporters, importers or followers share. */
abstract class PipelineCommand implements Callable<Integer> {
    @ParentCommand
    @SuppressWarnings("NullAway.Init")
    Main main;

    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            description = "Only the one of this name. Default: all that are enabled.")
    @Nullable
    String name;
}
