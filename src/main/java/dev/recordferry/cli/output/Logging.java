package dev.recordferry.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.commons.io.output.WriterOutputStream;

/** Keeps the libraries quiet. Their errors reach users as RecordFerry's own, and their logs could hold rows or URLs. */
public final class Logging {
    private static final String PREFIX = "org.slf4j.simpleLogger.";

    private Logging() {}

    /** A route's own log steps still print, in UTF-8 as all other output does. */
    public static void quiet() {
        System.setOut(new PrintStream(System.out, true, UTF_8));
        System.setErr(new PrintStream(System.err, true, UTF_8));
        Properties properties = System.getProperties();
        Stream.of("org.apache", "org.quartz", "software.amazon", "com.mchange", "io.netty", "org.mongodb", "org.bson")
                .forEach(library -> properties.putIfAbsent(PREFIX + "log." + library, "off"));
        Stream.of("showThreadName", "showLogName").forEach(detail -> properties.putIfAbsent(PREFIX + detail, "false"));
        java.util.logging.LogManager.getLogManager().reset();
    }

    /** A route's log steps print to standard error, as does Java itself. */
    public static void json() {
        JsonLog log = new JsonLog(new PrintWriter(System.err, true, UTF_8));
        try {
            System.setErr(new PrintStream(
                    WriterOutputStream.builder()
                            .setWriter(log)
                            .setCharset(UTF_8)
                            .get(),
                    true,
                    UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
