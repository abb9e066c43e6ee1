package dev.recordferry.cli;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.status.StatusJson;
import dev.recordferry.app.status.StatusText;
import dev.recordferry.app.status.Verdict;
import dev.recordferry.stream.codec.Json;
import java.time.Clock;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows position, lag and what needs attention. Exits with 1 if anything does.")
final class StatusCommand extends PipelineCommand {
    @Option(names = "--runs", description = "Also shows the recorded runs of each exporter and importer.")
    boolean runs;

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    @Override
    public Integer call() {
        try (Ferry ferry = new Ferry(main.settings(), title -> main.console())) {
            Verdict verdict = ferry.statusReader(Clock.systemUTC()).read(ferry.components(name));
            Console console = main.console();
            if (json) {
                console.out().println(Json.writeWithNulls(StatusJson.of(verdict, runs)));
            } else {
                StatusText.of(verdict, runs).forEach(console::line);
            }
            return verdict.healthy() ? 0 : 1;
        }
    }
}
