package dev.recordferry.database.mysql.history;

import static dev.recordferry.database.mysql.connection.Identifiers.backquote;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.history.HistoryEngine;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.database.mysql.catalog.ValueCodec;
import dev.recordferry.model.Problem;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQL that formats values as text regardless of session settings, for the triggers and for reading rows. */
record HistoryValues(boolean mariaDb) implements HistoryEngine.ValueFormat {
    private static final Pattern BYTES =
            Pattern.compile("(?:(?:var)?binary|\\w*blob|geom\\w+|vector|(?:multi)?(?:point|linestring|polygon))\\b");
    private static final Pattern FRACTION = Pattern.compile("(?:timestamp|datetime|time)\\(([1-6])\\)");

    String text(TrackedTable.Field field, String value) {
        String type = field.type();
        if (BYTES.matcher(type).lookingAt()) {
            return "CONCAT(CHAR(92 USING utf8mb4), 'x', LOWER(HEX(" + value + ")))";
        }
        if (type.startsWith("timestamp")) {
            return """
                    CASE WHEN UNIX_TIMESTAMP(%1$s) > 0 THEN LEFT(DATE_FORMAT(TIMESTAMP '1970-01-01 00:00:00' \
                    + INTERVAL UNIX_TIMESTAMP(%1$s) * 1000000 MICROSECOND, '%%Y-%%m-%%d %%H:%%i:%%s.%%f'), %2$s) \
                    WHEN %1$s IS NOT NULL THEN '0000-00-00 00:00:00' END""".formatted(value, 19 + fraction(type).length());
        }
        String plain = value;
        if (type.startsWith("bit")) {
            plain = "BIN(" + value + " + 0)";
        } else if (type.startsWith("float") || type.startsWith("double")) {
            // The server prints a FLOAT with six digits only, and MySQL drops digits of a long DOUBLE outside JSON.
            plain = mariaDb ? value + " * 1e0" : "CAST(" + value + " * 1e0 AS JSON)";
        } else if (type.startsWith("year") || type.endsWith(" zerofill")) {
            plain = value + " + 0";
        }
        return "CAST(" + plain + " AS CHAR CHARACTER SET utf8mb4)";
    }

    /** The condition that two values are identical byte for byte, regardless of collation. */
    String identical(TrackedTable.Field field, String a, String b) {
        if (field.type().startsWith("timestamp")) {
            return text(field, a) + " <=> " + text(field, b);
        }
        String sameBytes = "CAST(%1$s AS BINARY) <=> CAST(%2$s AS BINARY)".formatted(a, b);
        // A float's text lacks digits, and a numeric column may have become text since the trigger was created.
        return field.is(TrackedTable.Trait.NUMBER) ? a + " <=> " + b + " AND " + sameBytes : sameBytes;
    }

    @Override
    public boolean formatsAlike(String type, String otherType) {
        return text(TrackedTable.Field.of("", type, ""), "v")
                .equals(text(TrackedTable.Field.of("", otherType, ""), "v"));
    }

    @Override
    public String quote(String text) {
        return ValueCodec.literal(text);
    }

    @Override
    public String hash(String rowKey) {
        return "CRC32(" + quote(rowKey) + ")";
    }

    @Override
    public String select(TrackedTable.Field field) {
        return text(field, backquote(field.name()));
    }

    @Override
    public String literal(TrackedTable.Field field, String text) {
        if (BYTES.matcher(field.type()).lookingAt() && text.matches("\\\\x\\p{XDigit}*+")) {
            return "X'" + text.substring(2) + "'";
        }
        if (field.type().startsWith("bit") && text.matches("[01]+")) {
            return "b'" + text + "'";
        }
        // As a text, a large number would be compared as a double, and the year 0 would be 2000.
        return field.is(TrackedTable.Trait.NUMBER) && text.matches("-?\\d+(\\.\\d+)?") ? text : quote(text);
    }

    @Override
    public String normalize(TrackedTable.Field field, String typed) {
        String type = field.type();
        if (field.is(TrackedTable.Trait.NUMBER)) {
            Matcher scale = Pattern.compile("decimal\\(\\d+,(\\d+)").matcher(type);
            try {
                BigDecimal number = new BigDecimal(typed).stripTrailingZeros();
                int declared = scale.lookingAt() ? Integer.parseInt(scale.group(1)) : 0;
                return number.setScale(Math.max(number.scale(), declared)).toPlainString();
            } catch (NumberFormatException e) {
                throw new SettingsException(Problem.of("The key column " + field.name() + " is numeric")
                        .details(typed + " is not a number"));
            }
        }
        if (BYTES.matcher(type).lookingAt()) {
            return "\\x" + typed.toLowerCase(Locale.ROOT).replaceAll("^[\\\\0]x|-", "");
        }
        if (type.startsWith("timestamp") || type.startsWith("datetime")) {
            return typed.replace('T', ' ').replace("Z", "") + (typed.contains(".") ? "" : fraction(type));
        }
        return type.equals("uuid") ? typed.toLowerCase(Locale.ROOT) : typed;
    }

    private static String fraction(String type) {
        Matcher digits = FRACTION.matcher(type);
        return digits.lookingAt() ? "." + "0".repeat(Integer.parseInt(digits.group(1))) : "";
    }
}
