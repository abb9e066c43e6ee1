package dev.recordferry.database.history;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;

/**
 * Encodes a key as one text: its values separated by commas, with {@code %} and {@code ,} percent-encoded. H2's trigger
 * uses it, so it may use only the JDK.
 */
public final class HistoryKey {
    /** Replaces the key of a changed row that a trigger could not identify. No real key is encoded like this. */
    public static final String UNKNOWN = "%unknown";

    private HistoryKey() {}

    public static String join(List<String> values) {
        return values.stream()
                .map(value -> value.replace("%", "%25").replace(",", "%2C"))
                .collect(joining(","));
    }

    public static List<String> split(String key) {
        return Arrays.stream(key.split(",", -1))
                .map(value -> value.replace("%2C", ",").replace("%25", "%"))
                .toList();
    }
}
