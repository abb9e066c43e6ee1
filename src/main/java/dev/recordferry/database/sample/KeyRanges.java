package dev.recordferry.database.sample;

import dev.recordferry.model.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Finds keys spread across an index by bisection, without scanning it. It tolerates gaps and outliers. */
public final class KeyRanges {
    private static final int MAX_ROUNDS = 12;
    private static final DateTimeFormatter TIMESTAMP = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    private KeyRanges() {}

    /**
     * Returns at least {@code wanted} keys in order, unless there are fewer or bisection stops finding new ones.
     *
     * @param neighbours returns, sorted and distinct, the first key, the last, and the two on either side of each value
     */
    public static <K> List<K> bisect(int wanted, BinaryOperator<K> middle, UnaryOperator<List<K>> neighbours) {
        List<K> keys = neighbours.apply(List.of());
        for (int round = 0; round < MAX_ROUNDS && keys.size() < wanted; round++) {
            List<K> known = keys;
            keys = neighbours.apply(IntStream.range(1, known.size())
                    .mapToObj(i -> middle.apply(known.get(i - 1), known.get(i)))
                    .toList());
            if (keys.size() <= known.size()) {
                return known;
            }
        }
        return keys;
    }

    /** A value above {@code low} and up to {@code high}, about halfway if the type allows that. */
    public static String middle(DataType.Kind kind, String low, String high) {
        return switch (kind) {
            case INTEGER, DECIMAL ->
                new BigDecimal(low)
                        .add(new BigDecimal(high))
                        .divide(BigDecimal.valueOf(2), RoundingMode.CEILING)
                        .toPlainString();
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> middleTime(low, high);
            case TEXT, BINARY, UUID -> middleText(low, high);
            default -> high;
        };
    }

    private static String middleTime(String low, String high) {
        try {
            LocalDateTime start = time(low);
            return TIMESTAMP.format(start.plus(
                    Duration.between(start, time(high)).plusSeconds(1).dividedBy(2)));
        } catch (DateTimeParseException zeroDate) {
            return high;
        }
    }

    private static LocalDateTime time(String value) {
        return LocalDateTime.parse(StringUtils.left(value + " 00:00:00", 19), TIMESTAMP);
    }

    /** Keeps the format, so that a UUID or a hexadecimal string stays valid. */
    private static String middleText(String low, String high) {
        int at = StringUtils.indexOfDifference(low, high);
        if (at < 0 || at >= high.length()) {
            return high;
        }
        int from = at < low.length() ? Character.digit(low.charAt(at), Character.MAX_RADIX) : -1;
        int to = Character.digit(high.charAt(at), Character.MAX_RADIX);
        char between = from < to - 1 ? Character.forDigit((from + to + 1) / 2, Character.MAX_RADIX) : high.charAt(at);
        return high.substring(0, at)
                + (Character.isUpperCase(high.charAt(at)) ? Character.toUpperCase(between) : between)
                + high.substring(at + 1).replaceAll("\\p{Alnum}", "0");
    }
}
