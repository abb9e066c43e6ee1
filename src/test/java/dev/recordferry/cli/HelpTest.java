package dev.recordferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class HelpTest {
    private static Stream<CommandSpec> withThoseBelow(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec()),
                command.getSubcommands().values().stream().flatMap(HelpTest::withThoseBelow));
    }

    @Test
    void everyCommandOptionAndParameterIsDescribed() {
        Stream<CommandSpec> commands =
                Subcommands.ALL.stream().map(CommandLine::new).flatMap(HelpTest::withThoseBelow);

        assertThat(commands).isNotEmpty().allSatisfy(command -> {
            assertThat(command.usageMessage().description())
                    .as(command.qualifiedName())
                    .isNotEmpty();
            assertThat(command.args())
                    .allSatisfy(argument -> assertThat(argument.description())
                            .as("%s of %s", argument, command.qualifiedName())
                            .isNotEmpty());
        });
    }
}
