package dev.recordferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.recordferry.cli.output.JsonLog;
import dev.recordferry.model.runtime.Outcome;
import dev.recordferry.model.runtime.Report;
import java.io.PrintWriter;
import java.text.DecimalFormat;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.apache.commons.lang3.reflect.MethodUtils;

/** Where commands print: lines, and on a terminal a progress bar. */
public final class Console implements Report {
    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean terminal;
    private final boolean json;
    private final boolean verbose;

    public Console(PrintWriter out, PrintWriter err, boolean terminal) {
        this(out, err, terminal, false, false);
    }

    private Console(PrintWriter out, PrintWriter err, boolean terminal, boolean json, boolean verbose) {
        this.out = out;
        this.err = err;
        this.terminal = terminal;
        this.json = json;
        this.verbose = verbose;
    }

    Console styled(boolean json, boolean verbose) {
        return new Console(out, err, terminal && !json, json, verbose);
    }

    /** For a command's result, which no log format changes. */
    public PrintWriter out() {
        return out;
    }

    public PrintWriter err() {
        return json ? new PrintWriter(new JsonLog(err), true) : err;
    }

    public boolean terminal() {
        return terminal;
    }

    static Console standard() {
        return new Console(
                new PrintWriter(System.out, true, UTF_8),
                new PrintWriter(System.err, true, UTF_8),
                attachedToTerminal());
    }

    /** From Java 22 on there may be a console without a terminal, and a method to ask. */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean attachedToTerminal() {
        try {
            return System.console() != null
                    && (Runtime.version().feature() < 22
                            || (boolean) MethodUtils.invokeMethod(System.console(), "isTerminal"));
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    @Override
    public void line(String text) {
        print(out, "info", text);
    }

    @Override
    public void error(String text) {
        print(err, "error", text);
    }

    @Override
    public void detail(String text) {
        if (verbose) {
            print(err, "debug", text);
        }
    }

    /** Prints a job's last line to standard output, at the level error if the job found a problem. */
    void outcome(Outcome outcome) {
        print(out, outcome.good() ? "info" : "error", outcome.summary());
    }

    private void print(PrintWriter stream, String level, String text) {
        if (!json) {
            stream.println(text);
        } else if (!text.isBlank()) {
            stream.println(JsonLog.entry(level, null, text));
        }
    }

    @Override
    public Progress progress(String step, long totalRows) {
        if (!terminal) {
            return rows -> {};
        }
        ProgressBar bar = new ProgressBarBuilder()
                .setTaskName(step)
                .setInitialMax(Math.max(1, totalRows))
                .setUnit(" rows", 1)
                .showSpeed(new DecimalFormat("0"))
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .setMaxRenderedLength(100)
                .clearDisplayOnFinish()
                .build();
        AtomicBoolean open = new AtomicBoolean(true);
        return new Progress() {
            @Override
            public void advance(long rows) {
                bar.stepBy(rows);
            }

            @Override
            public void close() {
                if (open.getAndSet(false)) {
                    bar.close();
                }
            }
        };
    }

    /** A console that prints everything to standard error, because standard output carries a follower's events. */
    Console onStandardError() {
        return new Console(err, err, false, json, verbose);
    }

    /** For a long-running process: each line has a timestamp and the component's title. */
    Report log(String title) {
        return new Report() {
            @Override
            public void line(String text) {
                entry("info", title, text);
            }

            @Override
            public void error(String text) {
                entry("error", title, text);
            }

            @Override
            public void detail(String text) {
                if (verbose) {
                    entry("debug", title, text);
                }
            }
        };
    }

    private void entry(String level, String title, String text) {
        String lead = Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + title + ": ";
        out.println(
                json
                        ? JsonLog.entry(level, title, text)
                        : text.lines().map(line -> lead + line).collect(joining(System.lineSeparator())));
    }
}
