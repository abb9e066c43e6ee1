package dev.recordferry.masking;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Masks each element of an array such as <code>{{a,NULL},{"b c",d}}</code>, and keeps its shape and bounds. */
record ArrayMask(ValueMask element, char delimiter) implements ValueMask.OfText {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[{}\"\\\\\\s]|\\A(?i:null)?\\z");
    private static final Pattern OPENING = Pattern.compile("(?:(?:\\[-?\\d++:-?\\d++])++=)?(?=\\{)");

    ArrayMask(ValueMask element) {
        this(element, ',');
    }

    /** PostgreSQL's {@code box} and PostGIS's types have delimiters of their own. */
    static ArrayMask of(ValueMask element, Form form) {
        boolean postgis = form.geometry() && form.engine().equals("postgresql");
        return new ArrayMask(element, postgis ? ':' : form.base().equals("box") ? ';' : ',');
    }

    @Override
    public String apply(String array) {
        Matcher opening = OPENING.matcher(array);
        if (!opening.lookingAt()) {
            throw new Unsuited("a value is not an array");
        }
        StringBuilder out = new StringBuilder(opening.group());
        int at = opening.end();
        while (at < array.length()) {
            if (punctuation(array.charAt(at))) {
                out.append(array.charAt(at++));
                continue;
            }
            boolean quoted = array.charAt(at) == '"';
            StringBuilder value = new StringBuilder();
            at += quoted ? 1 : 0;
            while (quoted ? array.charAt(at) != '"' : !punctuation(array.charAt(at))) {
                at += array.charAt(at) == '\\' ? 1 : 0;
                value.append(array.charAt(at++));
            }
            at += quoted ? 1 : 0;
            String text = value.toString();
            out.append(spell(!quoted && text.equalsIgnoreCase("NULL") ? null : element.apply(text)));
        }
        return out.toString();
    }

    private boolean punctuation(char c) {
        return c == '{' || c == '}' || c == delimiter;
    }

    private String spell(@Nullable String value) {
        if (value == null) {
            return "NULL";
        }
        return value.indexOf(delimiter) >= 0 || NEEDS_QUOTES.matcher(value).find() ? quote(value) : value;
    }

    static String quote(String value) {
        return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
