package dev.recordferry.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.recordferry.config.SettingsException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Reads the times that the history commands take. */
final class HistoryTime {
    static final String FORMS =
            "A date or time such as 2026-01-31 or 2026-01-31T04:30:00+01:00, in UTC unless it says otherwise, or an age such as 2h or 30d.";

    private static final Pattern AGE = Pattern.compile(
            "(?i)(\\d{1,6}(?:\\.\\d{1,3})?)\\s*(s|sec|second|m|min|minute|h|hour|d|day|w|week|y|year)(?:(?<=\\p{L}{3})s)?(?:\\s+ago)?");
    private static final Map<Character, Long> SECONDS =
            Map.of('s', 1L, 'm', 60L, 'h', 3600L, 'd', 86_400L, 'w', 604_800L, 'y', 31_557_600L);
    private static final Pattern DATE = Pattern.compile(
            "(?i)(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)(?:(?:T|\\s+)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?)?\\s*([a-z+-]\\S*)?");

    private HistoryTime() {}

    static boolean looksLikeOne(String text) {
        return text.equalsIgnoreCase("now")
                || AGE.matcher(text).matches()
                || DATE.matcher(text).matches();
    }

    /** For what cannot be undone, where {@code 6m} read as minutes would cost someone who meant months. */
    static Instant parseUnambiguous(String typed) {
        Matcher age = AGE.matcher(typed.strip());
        if (age.matches() && age.group(2).equalsIgnoreCase("m")) {
            throw new SettingsException(
                    typed + " could be minutes or months. Write " + age.group(1) + "min, or give days, as in 180d.");
        }
        return parse(typed);
    }

    static Instant parse(String typed) {
        String text = typed.strip();
        Matcher age = AGE.matcher(text.equalsIgnoreCase("now") ? "0s" : text);
        if (age.matches()) {
            double seconds = Double.parseDouble(age.group(1))
                    * requireNonNull(
                            SECONDS.get(Character.toLowerCase(age.group(2).charAt(0))));
            return Instant.now().minusMillis((long) (Math.min(seconds, 3e10) * 1000));
        }
        Matcher date = DATE.matcher(text);
        if (!date.matches()) {
            throw new SettingsException(typed + " is not a time. " + FORMS);
        }
        int[] parts = IntStream.rangeClosed(1, 6)
                .map(i -> Integer.parseInt(requireNonNullElse(date.group(i), "0")))
                .toArray();
        int nanos = Integer.parseInt(StringUtils.rightPad(requireNonNullElse(date.group(7), ""), 9, '0'));
        String zone = requireNonNullElse(date.group(8), "Z");
        try {
            return LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], nanos)
                    .atZone(ZoneId.of(zone.contains("/") ? zone : zone.toUpperCase(Locale.ROOT)))
                    .toInstant();
        } catch (DateTimeException e) {
            throw new SettingsException(
                    typed + " names a day, time or zone that does not exist. The order is year, month, day.");
        }
    }
}
