package dev.recordferry.database.h2.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The text of arrays, <code>{1,NULL,"a b"}</code>, and of rows, {@code (1,,"a b")}. */
final class NestedValueText {
    private static final Pattern QUOTED_ELEMENT = Pattern.compile("[{},\"\\\\\\s]|\\A(?i:null)?\\z");
    private static final Pattern QUOTED_FIELD = Pattern.compile("[(),\"\\\\\\s]|\\A\\z");

    private NestedValueText() {}

    /** @param isArray whether the element at an index is itself an array, which is not quoted */
    static String array(List<@Nullable String> elements, IntPredicate isArray) {
        StringJoiner text = new StringJoiner(",", "{", "}");
        for (int i = 0; i < elements.size(); i++) {
            String element = elements.get(i);
            text.add(element == null ? "NULL" : isArray.test(i) ? element : quoted(element, QUOTED_ELEMENT, "\\\""));
        }
        return text.toString();
    }

    static String row(List<@Nullable String> fields) {
        StringJoiner text = new StringJoiner(",", "(", ")");
        for (String field : fields) {
            text.add(field == null ? "" : quoted(field, QUOTED_FIELD, "\"\""));
        }
        return text.toString();
    }

    /** The elements of an array; one that is an array itself stays as it is written. */
    static List<@Nullable String> elements(String array) {
        List<@Nullable String> elements = new ArrayList<>();
        if (!array.equals("{}")) {
            for (String part : parts(array, '{', '}')) {
                elements.add(part.equalsIgnoreCase("NULL") ? null : unquoted(part));
            }
        }
        return elements;
    }

    static List<@Nullable String> fields(String row) {
        List<@Nullable String> fields = new ArrayList<>();
        for (String part : parts(row, '(', ')')) {
            fields.add(part.isEmpty() ? null : unquoted(part));
        }
        return fields;
    }

    private static String quoted(String text, Pattern when, String quote) {
        return when.matcher(text).find() ? '"' + text.replace("\\", "\\\\").replace("\"", quote) + '"' : text;
    }

    private static List<String> parts(String text, char open, char close) {
        int end = text.length() - 1;
        if (end < 1 || text.charAt(0) != open || text.charAt(end) != close) {
            throw new IllegalArgumentException("no brackets");
        }
        List<String> parts = new ArrayList<>();
        boolean inQuotes = false;
        int depth = 0;
        int start = 1;
        int at = 1;
        while (at < end) {
            char c = text.charAt(at++);
            if (c == '"') {
                inQuotes = !inQuotes;
            } else if (inQuotes) {
                at += c == '\\' ? 1 : 0;
            } else if (c == open || c == close) {
                depth += c == open ? 1 : -1;
            } else if (c == ',' && depth == 0) {
                parts.add(text.substring(start, at - 1));
                start = at;
            }
        }
        if (inQuotes || depth != 0) {
            throw new IllegalArgumentException("unbalanced");
        }
        parts.add(text.substring(start, end));
        return parts;
    }

    private static String unquoted(String part) {
        if (!part.startsWith("\"")) {
            return part;
        }
        if (!part.endsWith("\"")) {
            throw new IllegalArgumentException("text after a quote");
        }
        StringBuilder text = new StringBuilder();
        int at = 1;
        while (at < part.length() - 1) {
            char c = part.charAt(at++);
            text.append(c == '\\' || c == '"' ? part.charAt(at++) : c);
        }
        return text.toString();
    }
}
