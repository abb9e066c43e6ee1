package dev.recordferry.cli;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.SettingsException;
import dev.recordferry.config.syntax.InvalidValueException;
import dev.recordferry.config.syntax.TimeParsers;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the times that the history commands and {@code import --to} take. */
final class HistoryTime {
    static final String FORMS =
            "A date or time such as 2026-01-31 or 2026-01-31T04:30:00+01:00, in UTC unless it has an offset, or an age such as 2h or 30d.";

    private static final Pattern AGE = Pattern.compile(
            "(?i)(\\d{1,6}(?:\\.\\d{1,3})?)\\s*(s|sec|second|m|min|minute|h|hour|d|day|w|week|y|year)(?:(?<=\\p{L}{3})s)?(?:\\s+ago)?");
    private static final Map<Character, Long> SECONDS =
            Map.of('s', 1L, 'm', 60L, 'h', 3600L, 'd', 86_400L, 'w', 604_800L, 'y', 31_557_600L);

    private HistoryTime() {}

    static boolean looksLikeOne(String text) {
        return text.equalsIgnoreCase("now") || AGE.matcher(text).matches() || TimeParsers.looksLikeInstant(text);
    }

    /** For deletions, where reading {@code 6m} as minutes would lose data for someone who meant months. */
    static Instant parseUnambiguous(String typed) {
        Matcher age = AGE.matcher(typed.strip());
        if (age.matches() && age.group(2).equalsIgnoreCase("m")) {
            throw new SettingsException(
                    typed + " could be minutes or months", "Write " + age.group(1) + "min, or give days, as in 180d.");
        }
        return parse(typed);
    }

    static Instant parse(String typed) {
        String text = typed.strip();
        Matcher age = AGE.matcher(text.equalsIgnoreCase("now") ? "0s" : text);
        if (age.matches()) {
            char unit = Character.toLowerCase(age.group(2).charAt(0));
            double seconds = Double.parseDouble(age.group(1)) * requireNonNull(SECONDS.get(unit));
            return Instant.now().minusMillis((long) (Math.min(seconds, 3e10) * 1000));
        }
        if (!TimeParsers.looksLikeInstant(text)) {
            throw new SettingsException(typed + " is not a time", FORMS);
        }
        try {
            return TimeParsers.instant(text, TimeParsers.UTC);
        } catch (InvalidValueException e) {
            throw new SettingsException(typed + " is not a time", String.valueOf(e.getMessage()));
        }
    }
}
