package dev.recordferry.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

/** What the commands that serve exporters, importers or followers share. */
abstract class PipelineCommand extends Subcommand {

    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            description = "Only the one of this name. Default: all that are enabled.")
    @Nullable
    String name;
}
