package dev.recordferry.masking;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.model.DataType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Formats a user's constant as the engine will return it, since {@code verify} compares the two. */
final class Spelling {
    private static final Pattern IPV4 =
            Pattern.compile("(?:(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(?:\\.(?!$)|$)){4}|::1?");
    private static final Pattern BYTES = Pattern.compile("\\\\x(?:\\p{XDigit}{2})*+");
    private static final Pattern FIXED_BINARY = Pattern.compile("(?i)binary\\(\\d+\\).*");
    private static final Pattern SHORT_NUMBER = Pattern.compile("[+-]?[\\d.]{1,1000}(?:[eE][+-]?\\d{1,3})?");
    private static final Map<String, String> FLAGS = Map.of("true", "1", "false", "0");

    private Spelling() {}

    /** Whether it is {@code tinyint(1)}, which is MySQL's {@code boolean}. */
    static boolean flag(DataType type) {
        return type.sql().startsWith("tinyint(1)");
    }

    /** A text is not padded. Throws {@link Unsuited} if the value is invalid for the type. */
    static String of(String value, Form form) {
        try {
            String plain = value.strip().toLowerCase(Locale.ROOT);
            return switch (form.kind()) {
                case TEXT, PADDED_TEXT -> require(form.length(value) <= form.size() && value.indexOf(0) < 0, value);
                case BOOLEAN -> require(plain.matches("t|true|f|false"), StringUtils.left(plain, 1));
                case INTEGER -> {
                    BigInteger number = new BigInteger(flag(form.type()) ? FLAGS.getOrDefault(plain, plain) : plain);
                    yield require(number.bitLength() < form.size(), number.toString());
                }
                case DECIMAL -> decimal(number(plain), form);
                case FLOAT -> {
                    BigDecimal number = number(plain);
                    yield Floats.spellNear(
                            require(number.precision() - number.scale() <= Floats.widestExponent(form), number), form);
                }
                case DATE -> day(LocalDate.parse(plain));
                case TIME -> time(LocalTime.parse(plain), form);
                case TIMESTAMP -> timestamp(plain, form);
                case TIMESTAMP_TZ -> timestamp(plain.replaceFirst("(?:z|\\+00(?::00)?)$", ""), form) + "+00";
                case UUID -> require(IdentifierRules.UUID_TEXT.matcher(plain).matches(), plain);
                case INET -> require(IPV4.matcher(plain).matches(), plain);
                case BINARY -> binary(plain, form);
                case ENUM -> require(form.labels().contains(value), value);
                case JSON, JSONB -> JsonText.spell(value, form);
                case OTHER -> value;
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException | IOException e) {
            throw new Unsuited("its value does not fit the type " + form.sql() + formatHint(form));
        }
    }

    private static String formatHint(Form form) {
        return switch (form.kind()) {
            case DATE -> " (write it like 2000-01-31)";
            case TIMESTAMP, TIMESTAMP_TZ -> " (write it like 2000-01-31 12:00:00, in UTC)";
            case INET -> " (write an IPv4 address)";
            case BINARY -> " (write it like \\x00ff)";
            default -> "";
        };
    }

    private static <T> T require(boolean valid, T value) {
        if (!valid) {
            throw new IllegalArgumentException();
        }
        return value;
    }

    private static BigDecimal number(String text) {
        return new BigDecimal(require(SHORT_NUMBER.matcher(text).matches(), text));
    }

    private static String decimal(BigDecimal number, Form form) {
        BigDecimal scaled =
                number.setScale(requireNonNullElse(form.type().scale(), number.scale()), RoundingMode.UNNECESSARY);
        return require(scaled.precision() <= form.size(), scaled.toPlainString());
    }

    private static String day(LocalDate day) {
        return require(day.getYear() >= 1 && day.getYear() <= 9999, day.toString());
    }

    private static String time(LocalTime time, Form form) {
        int digits =
                BigDecimal.valueOf(time.toNanoOfDay(), 9).stripTrailingZeros().scale();
        return require(
                digits <= requireNonNullElse(form.type().scale(), 0), DateTimeFormatter.ISO_LOCAL_TIME.format(time));
    }

    private static String timestamp(String text, Form form) {
        String[] parts = text.split("[ t]", 2);
        return day(LocalDate.parse(parts[0])) + " "
                + time(parts.length == 1 ? LocalTime.MIDNIGHT : LocalTime.parse(parts[1]), form);
    }

    private static String binary(String text, Form form) {
        int size = IdentifierRules.binarySize(form);
        String hex = require(BYTES.matcher(text).matches() && text.length() / 2 - 1 <= size, text);
        return FIXED_BINARY.matcher(form.sql()).matches() ? StringUtils.rightPad(hex, 2 + 2 * size, '0') : hex;
    }
}
