package dev.recordferry.cli;

import java.util.Properties;
import java.util.stream.Stream;

/** Keeps the libraries quiet. Their errors reach users as RecordFerry's own, and their logs could hold rows or URLs. */
final class Logging {
    private static final String PREFIX = "org.slf4j.simpleLogger.";

    private Logging() {}

    /** A route's own log steps still print. */
    static void quiet() {
        Properties properties = System.getProperties();
        Stream.of("org.apache", "org.quartz", "software.amazon", "com.mchange", "io.netty", "org.mongodb", "org.bson")
                .forEach(library -> properties.putIfAbsent(PREFIX + "log." + library, "off"));
        Stream.of("showThreadName", "showLogName").forEach(detail -> properties.putIfAbsent(PREFIX + detail, "false"));
        java.util.logging.LogManager.getLogManager().reset();
    }
}
