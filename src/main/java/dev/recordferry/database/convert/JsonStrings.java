package dev.recordferry.database.convert;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Quotes text for JSON as the engines do. */
public final class JsonStrings {
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u\\p{XDigit}{4}|.)");

    private JsonStrings() {}

    public static String quote(String text) {
        StringBuilder out = new StringBuilder(text.length() + 2).append('"');
        JsonStringEncoder.getInstance().quoteAsString(text, out);
        String quoted = out.append('"').toString();
        // Jackson's hexadecimal digits are in upper case, and the engines' in lower case.
        return quoted.contains("\\u")
                ? ESCAPE.matcher(quoted)
                        .replaceAll(escape ->
                                Matcher.quoteReplacement(escape.group().toLowerCase(Locale.ROOT)))
                : quoted;
    }
}
