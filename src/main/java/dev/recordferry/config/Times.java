package dev.recordferry.config;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers for zones, dates and spans of time. Each throws {@link BadValue}. */
final class Times {
    static final ZoneId UTC = ZoneId.of("UTC");

    private static final Pattern DATE = Pattern.compile(
            "(?<year>\\d{4})([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)"
                    + "(?:(?:T|\\s++)(?<time>\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)\\s*+(?<offset>Z|UTC|GMT|[+-][\\d:]++)?)?");
    private static final Pattern SPAN = Pattern.compile("([\\d.]++)\\s*+([smhd])");
    private static final Map<String, ChronoUnit> UNITS =
            Map.of("s", ChronoUnit.SECONDS, "m", ChronoUnit.MINUTES, "h", ChronoUnit.HOURS, "d", ChronoUnit.DAYS);

    private Times() {}

    /** The zone's id is also one that {@link java.util.TimeZone} knows, which takes any other for GMT. */
    static ZoneId zone(String text) {
        for (String id : ZoneId.getAvailableZoneIds()) {
            if (id.equalsIgnoreCase(text)) {
                return ZoneId.of(id);
            }
        }
        try {
            return ZoneId.ofOffset(
                    "GMT", ZoneId.of(text.toUpperCase(Locale.ROOT)).getRules().getOffset(Instant.EPOCH));
        } catch (DateTimeException e) {
            throw new BadValue("There is no such time zone. Write a region such as Europe/Berlin, UTC or +02:00.");
        }
    }

    static Instant pastInstant(String text, ZoneId zone) {
        Matcher parts = DATE.matcher(text.toUpperCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new BadValue("Write year, month and day in that order, which cannot be read in two ways:"
                    + " 2026-01-31, 2026-01-31 04:30 or 2026-01-31T04:30:00Z.");
        }
        Instant instant;
        try {
            String time = parts.group("time");
            String offset = parts.group("offset");
            instant = LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"))
                    .atTime(time == null ? LocalTime.MIDNIGHT : LocalTime.parse(time.replaceFirst("^\\d:", "0$0")))
                    .atZone(offset == null ? zone : ZoneOffset.of(offset.replaceFirst("UTC|GMT", "Z")))
                    .toInstant();
        } catch (DateTimeException e) {
            throw new BadValue("There is no such date, time or offset. The order is year, month, day.");
        }
        if (instant.isAfter(Instant.now())) {
            throw new BadValue("This lies in the future, so rows that were never copied would be left out."
                    + " Give the time when the copy was made, and check timeZone.");
        }
        return instant;
    }

    static Duration span(String text) {
        String remedy = "Write a number above 0 and a unit, such as 30s, 90m, 26h or 2d.";
        Matcher parts = SPAN.matcher(text.toLowerCase(Locale.ROOT));
        ChronoUnit unit = parts.matches() ? UNITS.get(parts.group(2)) : null;
        long millis = unit == null
                ? 0
                : Values.scaled(parts.group(1), 100_000_000, unit.getDuration().toMillis(), remedy);
        if (millis == 0) {
            throw new BadValue(remedy);
        }
        return Duration.ofMillis(millis);
    }

    private static int number(Matcher parts, String group) {
        return Integer.parseInt(parts.group(group));
    }
}
