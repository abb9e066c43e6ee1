package dev.recordferry.cli;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.Part;
import dev.recordferry.app.WarmUp;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.SettingsFile;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Outcome;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point, and the options that all commands share. */
@Command(
        name = "recordferry",
        description = "Keeps a copy of a database in step with the original through a bucket.",
        versionProvider = Main.Version.class,
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        synopsisSubcommandLabel = "COMMAND [NAME]",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:Done.", "1:Failed, lagging or different.", "2:Bad usage or settings."},
        subcommands = {
            Demo.class,
            Init.class,
            Staying.Run.class,
            Commands.Check.class,
            Commands.Export.class,
            Commands.Import.class,
            Commands.Verify.class,
            Staying.Follow.class,
            HistoryCommand.class,
            BackfillCommand.class,
            Status.class,
            Inspect.class,
            NewKey.class,
            Completion.class
        })
public final class Main {
    private final Console console;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            scope = CommandLine.ScopeType.INHERIT,
            description = "The settings. Default: ./application.properties.")
    private Path file = Path.of("application.properties");

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            scope = CommandLine.ScopeType.INHERIT,
            description = "A setting, in place of the file's.")
    void set(Map<String, String> values) {
        overrides.putAll(values);
    }

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Shows where in the code a failure happened.")
    private boolean verbose;

    private final Map<String, String> overrides = new LinkedHashMap<>();

    private Main(Console console) {
        this.console = console;
    }

    public static void main(String[] arguments) {
        Logging.quiet();
        WarmUp.begin();
        System.exit(run(Console.standard(), arguments));
    }

    /** Runs a command, and returns its exit code. */
    public static int run(Console console, String... arguments) {
        Main main = new Main(console);
        return new CommandLine(main)
                .setOut(console.out())
                .setErr(console.err())
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, given) -> {
                    // What was typed may be a misplaced password.
                    console.err().println(String.valueOf(mistake.getMessage()).replaceAll("=[^']*'", "=...'"));
                    CommandLine.UnmatchedArgumentException.printSuggestions(mistake, console.err());
                    console.err()
                            .println("See `"
                                    + mistake.getCommandLine().getCommandSpec().qualifiedName() + " --help`.");
                    return 2;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> main.failed("", failure))
                .execute(arguments);
    }

    Console console() {
        return console;
    }

    Settings settings() {
        return SettingsFile.load(file, overrides);
    }

    /** Does a job for each pipeline, whatever became of the one before, and returns the worst exit code. */
    <T extends Part> int each(Function<Ferry, List<T>> pipelines, String doing, Function<T, Outcome> job) {
        try (Ferry ferry = new Ferry(settings(), title -> console);
                OnStop ignored = OnStop.interrupt(ferry)) {
            List<T> chosen = pipelines.apply(ferry);
            if (chosen.isEmpty()) {
                console.line("None is enabled, so there is nothing to do.");
            }
            return chosen.stream()
                    .mapToInt(pipeline -> once(pipeline, doing, job))
                    .max()
                    .orElse(0);
        }
    }

    <T extends Part> int once(T pipeline, String doing, Function<T, Outcome> job) {
        console.line(
                doing + " " + (doing.equals("Checking") ? pipeline.title() : pipeline.name()) + " " + pipeline.way());
        try {
            Outcome outcome = job.apply(pipeline);
            console.line(outcome.summary());
            return outcome.good() ? 0 : 1;
        } catch (RuntimeException | VirtualMachineError e) {
            return failed(StringUtils.capitalize(pipeline.title()) + " failed. ", e);
        }
    }

    private int failed(String lead, Throwable failure) {
        FerryException explained = FerryException.explain(failure);
        console.err().println(lead + explained.getMessage());
        if (verbose) {
            // Frames only: the messages of the causes may quote rows or URLs.
            for (Throwable cause : ExceptionUtils.getThrowableList(explained)) {
                console.err().println(cause.getClass().getName());
                Arrays.stream(cause.getStackTrace())
                        .limit(25)
                        .forEach(frame -> console.err().println("\tat " + frame));
            }
        }
        return explained instanceof SettingsException ? 2 : 1;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "RecordFerry "
                        + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(not packaged)")
            };
        }
    }
}
