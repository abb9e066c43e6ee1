package dev.recordferry.database.convert;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.recordferry.model.DataType;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Arrays, as {@link DataType#array} spells them, to and from their nearest relatives. */
final class ArrayText {
    private static final Pattern ELEMENT = Pattern.compile("(?s)\"((?:[^\"\\\\]++|\\\\.)*+)\"|[^{},\"]++|[{}]");

    private ArrayText() {}

    /** Null for an array that states its bounds, which JSON has no place for. */
    static @Nullable String toJson(String array, DataType.Kind kind) {
        return array.startsWith("{")
                ? ELEMENT.matcher(array)
                        .replaceAll(element -> Matcher.quoteReplacement(json(element.group(), element.group(1), kind)))
                : null;
    }

    /** The labels of MySQL's SET, which hold no comma. */
    static String ofSet(String labels) {
        return labels.isEmpty()
                ? "{}"
                : "{\"" + labels.replaceAll("[\"\\\\]", "\\\\$0").replace(",", "\",\"") + "\"}";
    }

    private static String json(String token, @Nullable String quoted, DataType.Kind kind) {
        if (token.matches("[{}]|NULL")) {
            return token.equals("NULL") ? "null" : token.equals("{") ? "[" : "]";
        }
        String value = quoted == null ? token : quoted.replaceAll("(?s)\\\\(.)", "$1");
        String text = '"' + new String(JsonStringEncoder.getInstance().quoteAsString(value)) + '"';
        return switch (kind) {
            case BOOLEAN -> Boolean.toString(value.equals("t"));
            case INTEGER, DECIMAL, FLOAT -> value.matches("-?\\d.*") ? value : text;
            case JSON, JSONB -> value;
            default -> text;
        };
    }
}
