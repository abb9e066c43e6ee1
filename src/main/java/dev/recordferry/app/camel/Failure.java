package dev.recordferry.app.camel;

import static java.util.stream.Collectors.joining;

import dev.recordferry.stream.codec.Json;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The body in {@code routes/failure.yaml}.
 *
 * @param part such as {@code importer primary}, or {@code command history}
 * @param message as in the log, so it may name keys and quote values
 */
public record Failure(Instant time, String part, String message) {
    /** The beginnings of messages that are known to hold no data. Each ends before a key or a server's words could. */
    private static final Pattern HARMLESS = Pattern.compile(String.join(
            "|",
            "Cannot (?:connect to|reach) .*?(?=: |\\n|$)",
            "Cannot (?:list|read|write|delete) [\\w.:/-]+(?=: )",
            "Some rows do not fit the target(?::\\n  [^:\\n]+: [\\d,]+ rows? (?:with|against|that|whose|to) [^:\\n]*)?",
            "The database .*? refused a statement",
            "The bucket lacks runs that the target has had.*",
            "The exporter has begun a new stream.*",
            "Run \\d+, which it needs next, has expired.*",
            "The position of \\S+ is no longer in the server's oplog",
            "The login for \\S+ was refused",
            "The server of \\S+ is no replica set",
            "Not allowed to read \\S+",
            "An event could not be delivered(?: in \\d+ attempts)?",
            "A step failed with \\w+",
            "Java ran out of its .*",
            "The process was told to stop\\.",
            "The target has no data yet, and maxLag is set.*"));

    /** These follow what a run did. They match nothing but fixed words and times. */
    private static final Pattern AFTERWARDS = Pattern.compile(
            "(?m)^(?:The data is [\\d. shminday]+ old, and maxLag is [\\d. shminday]+\\.|The target has no data yet|A later step failed)");

    /** What can be said of a message to those who may not see the data. A message that is not known says nothing. */
    public static String withoutData(String message) {
        String text = message.replaceFirst("^Failed\\. ", "");
        Matcher start = HARMLESS.matcher(text);
        Matcher later = AFTERWARDS.matcher(text);
        String told = start.lookingAt() ? start.group() : later.find() ? later.group() : null;
        if (told == null) {
            return "The reason may quote data, so only the log or the status command gives it.";
        }
        return told.replaceAll("\\s+", " ").strip().replaceFirst("\\.?$", ".")
                + (text.strip().endsWith(told) ? "" : " The log or the status command says more.");
    }

    /** Where it happened. Frames only: the messages of the causes may quote rows or URLs. */
    public static String frames(Throwable failure) {
        return ExceptionUtils.getThrowableList(failure).stream()
                .flatMap(cause -> Stream.concat(
                        Stream.of(cause.getClass().getName()),
                        Arrays.stream(cause.getStackTrace()).limit(25).map(frame -> "\tat " + frame)))
                .collect(joining(System.lineSeparator()));
    }

    /** The reason, with no row and no key. */
    public String summary() {
        return withoutData(message);
    }

    /** One object with {@code time}, {@code part} and {@code summary}. */
    public String json() {
        return Json.write(new TreeMap<>(Map.of("time", time, "part", part, "summary", summary())));
    }

    @Override
    public String toString() {
        return time + " " + part + " failed. " + summary();
    }
}
