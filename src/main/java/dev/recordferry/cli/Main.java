package dev.recordferry.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.recordferry.app.Ferry;
import dev.recordferry.app.Notify;
import dev.recordferry.app.camel.Failure;
import dev.recordferry.app.camel.FailureRoute;
import dev.recordferry.app.notify.Notifier;
import dev.recordferry.app.pipeline.Component;
import dev.recordferry.config.Settings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.model.FatalError;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.runtime.Outcome;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point, and the options that all commands share. */
@Command(
        name = "recordferry",
        description = "Copies a database through a bucket, and keeps the copy up to date.",
        versionProvider = Main.Version.class,
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        synopsisSubcommandLabel = "COMMAND [NAME]",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:Done.", "1:Failed, lagging or different.", "2:Bad usage or settings."})
public final class Main {
    private final Console console;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            scope = CommandLine.ScopeType.INHERIT,
            description = "The settings file. Default: ./application.properties.")
    private Path file = Path.of("application.properties");

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Overrides a setting in the file.")
    void set(Map<String, String> values) {
        overrides.putAll(values);
    }

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description =
                    "Also logs runs with nothing to do, repeated failures, and where in the code a failure happened.")
    private boolean verbose;

    @Option(
            names = "--log-format",
            paramLabel = "FORMAT",
            scope = CommandLine.ScopeType.INHERIT,
            description = "text, or json for one JSON object on each line. Default: text.")
    private LogFormat logFormat = LogFormat.TEXT;

    private enum LogFormat {
        TEXT,
        JSON
    }

    private @Nullable Settings loaded;

    private final Map<String, String> overrides = new LinkedHashMap<>();

    private Main(Console console) {
        this.console = console;
    }

    public static void main(String[] arguments) {
        Logging.quiet();
        Main main = new Main(Console.standard());
        ExitOnError.install(message -> main.console().error(message));
        StartUp.begin(List.of(arguments));
        int code = run(main, Logging::json, arguments);
        Error fatal = FatalError.get();
        if (fatal != null && code != 1) {
            main.console().error(String.valueOf(FerryException.explain(fatal).getMessage()));
        }
        System.exit(fatal == null ? code : 1);
    }

    /** Runs a command, and returns its exit code. */
    public static int run(Console console, String... arguments) {
        return run(new Main(console), () -> {}, arguments);
    }

    /** @param onJson turns the rest of the process's output into JSON too */
    private static int run(Main main, Runnable onJson, String... arguments) {
        return Subcommands.of(main, List.of(arguments))
                .setOut(main.console.out())
                .setErr(main.console.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionStrategy(parsed -> {
                    if (main.logFormat == LogFormat.JSON) {
                        onJson.run();
                    }
                    try {
                        return new CommandLine.RunLast().execute(parsed);
                    } catch (Error e) {
                        FatalError.report(e);
                        List<CommandLine> commands = parsed.asCommandLineList();
                        return main.commandFailed(
                                commands.get(commands.size() - 1).getCommandName(), e);
                    }
                })
                .setParameterExceptionHandler((mistake, given) -> {
                    // What was typed may be a misplaced password.
                    main.console().error(String.valueOf(mistake.getMessage()).replaceAll("=[^']*'", "=...'"));
                    PrintWriter err = main.console().err();
                    CommandLine.UnmatchedArgumentException.printSuggestions(mistake, err);
                    String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
                    err.println("See `" + command + " --help`.");
                    return 2;
                })
                .setExecutionExceptionHandler(
                        (failure, command, parsed) -> main.commandFailed(command.getCommandName(), failure))
                .execute(arguments);
    }

    Console console() {
        return console.styled(logFormat == LogFormat.JSON, verbose);
    }

    Settings settings() {
        loaded = SettingsFile.load(file, overrides);
        return loaded;
    }

    /** Runs a job for each pipeline, even if an earlier one failed, and returns the worst exit code. */
    <T extends Component> int runEach(Function<Ferry, List<T>> pipelines, String doing, Function<T, Outcome> job) {
        return runEach(pipelines, pipeline -> doing + " " + pipeline.name(), job);
    }

    <T extends Component> int runEach(
            Function<Ferry, List<T>> pipelines, Function<T, String> heading, Function<T, Outcome> job) {
        return runEach(pipelines, heading, Notify.NEVER, job);
    }

    <T extends Component> int runEach(
            Function<Ferry, List<T>> pipelines, String doing, Notify notify, Function<T, Outcome> job) {
        return runEach(pipelines, pipeline -> doing + " " + pipeline.name(), notify, job);
    }

    private <T extends Component> int runEach(
            Function<Ferry, List<T>> pipelines, Function<T, String> heading, Notify notify, Function<T, Outcome> job) {
        try (Ferry ferry = new Ferry(settings(), title -> console());
                ShutdownHook ignored = ShutdownHook.interrupt(ferry)) {
            List<T> chosen = pipelines.apply(ferry);
            if (chosen.isEmpty()) {
                console().line("None is enabled, so there is nothing to do.");
            }
            int worst = 0;
            for (T pipeline : chosen) {
                worst = Math.max(worst, runOne(ferry, pipeline, heading.apply(pipeline), notify, job));
            }
            return worst;
        }
    }

    /** Passes a failure to the failure route, and then the outcome, whichever it is, to {@code notify.url}. */
    <T extends Component> int runOne(Ferry ferry, T pipeline, String heading, Notify notify, Function<T, Outcome> job) {
        Notifier.Run notification = notify.begin(ferry, pipeline, console());
        AtomicReference<Outcome> outcome = new AtomicReference<>();
        Function<T, Outcome> observed = it -> {
            try {
                outcome.set(job.apply(it));
                return requireNonNull(outcome.get());
            } catch (RuntimeException | Error e) {
                outcome.set(Outcome.bad(FerryException.explain(e).problem()));
                throw e;
            }
        };
        int code = runOne(
                pipeline, heading, observed, failed -> ferry.failures().send(pipeline.title(), failed, console()));
        notification.ended(requireNonNull(outcome.get()));
        return code;
    }

    <T extends Component> int runOne(
            T pipeline, String heading, Function<T, Outcome> job, Consumer<Outcome> onFailure) {
        console().line(heading + " " + pipeline.description());
        Outcome outcome;
        try {
            outcome = job.apply(pipeline);
        } catch (RuntimeException | Error e) {
            return failed(StringUtils.capitalize(pipeline.title()) + " failed. ", e, onFailure);
        }
        console().outcome(outcome);
        if (!outcome.good()) {
            onFailure.accept(outcome);
        }
        return outcome.good() ? 0 : 1;
    }

    private int commandFailed(String command, Throwable failure) {
        return failed("", failure, outcome -> {
            if (loaded != null) {
                // A follower notifies under its own name, so that its recovery is posted too.
                boolean notify = !command.equals("follow");
                FailureRoute.sendStandalone(loaded, "command " + command, outcome, notify, console());
            }
        });
    }

    /** Bad usage and bad settings stay out of the failure route. */
    private int failed(String lead, Throwable failure, Consumer<Outcome> onFailure) {
        FerryException explained = FerryException.explain(failure);
        console().error(lead + explained.getMessage());
        console().detail(Failure.stackTrace(explained));
        if (explained instanceof SettingsException) {
            return 2;
        }
        onFailure.accept(Outcome.bad(explained.problem()));
        return 1;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"RecordFerry " + requireNonNullElse(version, "(not packaged)")};
        }
    }
}
