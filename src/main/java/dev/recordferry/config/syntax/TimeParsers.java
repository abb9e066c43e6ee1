package dev.recordferry.config.syntax;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Parsers for zones, dates and spans of time. Each throws {@link InvalidValueException}. */
public final class TimeParsers {
    public static final ZoneId UTC = ZoneId.of("UTC");

    private static final Pattern DATE = Pattern.compile(
            "(?i)(\\d{4})[-/.](\\d\\d?)[-/.](\\d\\d?)(?:(?:T|\\s++)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?|(?![+-]))"
                    + "\\s*+(?<zone>[a-z+-]\\S*+)?");
    private static final Pattern SPAN = Pattern.compile("([\\d.]++)\\s*+([smhd])");
    private static final Map<String, ChronoUnit> UNITS =
            Map.of("s", ChronoUnit.SECONDS, "m", ChronoUnit.MINUTES, "h", ChronoUnit.HOURS, "d", ChronoUnit.DAYS);

    private TimeParsers() {}

    /** The zone's id is also one that {@link java.util.TimeZone} knows, which treats any unknown id as GMT. */
    public static ZoneId zone(String text) {
        for (String id : ZoneId.getAvailableZoneIds()) {
            if (id.equalsIgnoreCase(text)) {
                return ZoneId.of(id);
            }
        }
        try {
            return ZoneId.ofOffset(
                    "GMT", ZoneId.of(text.toUpperCase(Locale.ROOT)).getRules().getOffset(Instant.EPOCH));
        } catch (DateTimeException e) {
            throw new InvalidValueException(
                    "There is no such time zone. Write a region such as Europe/Berlin, UTC or +02:00.");
        }
    }

    public static boolean looksLikeInstant(String text) {
        return DATE.matcher(text).matches();
    }

    /** A date or time in this zone, unless the text ends in another. */
    public static Instant instant(String text, ZoneId zone) {
        Matcher date = DATE.matcher(text);
        if (!date.matches()) {
            throw new InvalidValueException("Write year, month and day in that order, which cannot be read in two ways:"
                    + " 2026-01-31, 2026-01-31 04:30 or 2026-01-31T04:30:00Z.");
        }
        int[] parts = IntStream.rangeClosed(1, 6)
                .map(i -> Integer.parseInt(requireNonNullElse(date.group(i), "0")))
                .toArray();
        int nanos = Integer.parseInt(StringUtils.rightPad(requireNonNullElse(date.group("fraction"), ""), 9, '0'));
        try {
            return LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], nanos)
                    .atZone(date.group("zone") == null ? zone : zone(date.group("zone")))
                    .toInstant();
        } catch (DateTimeException e) {
            throw new InvalidValueException("There is no such date or time. The order is year, month, day.");
        }
    }

    public static Instant pastInstant(String text, ZoneId zone) {
        Instant instant = instant(text, zone);
        if (instant.isAfter(Instant.now())) {
            throw new InvalidValueException("This lies in the future, so rows that were never copied would be left out."
                    + " Give the time when the copy was made, and check timeZone.");
        }
        return instant;
    }

    public static Duration span(String text) {
        String remedy = "Write a number above 0 and a unit, such as 30s, 90m, 26h or 2d.";
        Matcher parts = SPAN.matcher(text.toLowerCase(Locale.ROOT));
        ChronoUnit unit = parts.matches() ? UNITS.get(parts.group(2)) : null;
        long millis = unit == null
                ? 0
                : ValueParsers.scaled(
                        parts.group(1), 100_000_000, unit.getDuration().toMillis(), remedy);
        if (millis == 0) {
            throw new InvalidValueException(remedy);
        }
        return Duration.ofMillis(millis);
    }
}
