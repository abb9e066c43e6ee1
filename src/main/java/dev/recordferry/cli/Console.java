package dev.recordferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.recordferry.model.Report;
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
public record Console(PrintWriter out, PrintWriter err, boolean terminal) implements Report {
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
        out.println(text);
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

    /** With its lines on standard error, where standard output is a follower's. */
    Console aside() {
        return new Console(err, err, false);
    }

    /** For a process that stays up: every line says when, and whose it is. */
    Report log(String title) {
        return text -> {
            String lead = Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + title + ": ";
            out.println(text.lines().map(line -> lead + line).collect(joining(System.lineSeparator())));
        };
    }
}
