package dev.recordferry.app.camel;

import static java.util.stream.Collectors.joining;

import dev.recordferry.stream.codec.Json;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The body in {@code routes/failure.yaml}.
 *
 * @param part such as {@code importer primary}, or {@code command history}
 * @param message as in the log, so it may name keys and quote values
 * @param summary the reason, with no row and no key
 */
public record Failure(Instant time, String part, String message, String summary) {
    /** The stack trace without messages, which may quote rows or URLs. */
    public static String stackTrace(Throwable failure) {
        return ExceptionUtils.getThrowableList(failure).stream()
                .flatMap(cause -> Stream.concat(
                        Stream.of(cause.getClass().getName()),
                        Arrays.stream(cause.getStackTrace()).limit(25).map(frame -> "\tat " + frame)))
                .collect(joining(System.lineSeparator()));
    }

    /** One object with {@code time}, {@code part} and {@code summary}. */
    public String json() {
        return Json.write(new TreeMap<>(Map.of("time", time, "part", part, "summary", summary)));
    }

    @Override
    public String toString() {
        return time + " " + part + " failed. " + summary;
    }
}
