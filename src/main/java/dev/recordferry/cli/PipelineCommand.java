package dev.recordferry.cli;

import dev.recordferry.config.PipelineSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Parameters;

abstract class PipelineCommand extends Subcommand {

    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            description = "Uses only what has this name in the settings. Default: everything that is enabled.")
    @Nullable
    String name;

    boolean selects(PipelineSettings pipeline) {
        return name == null ? pipeline.enabled() : pipeline.name().equals(name);
    }
}
