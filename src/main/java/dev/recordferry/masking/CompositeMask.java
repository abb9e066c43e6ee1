package dev.recordferry.masking;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Masks the members of a composite value such as {@code (1,,"a b")}, each with the mask at its position. */
record CompositeMask(List<ValueMask> members) implements ValueMask.OfText {
    @Override
    public String apply(String row) {
        List<@Nullable String> values = parse(row);
        if (values.size() != members.size()) {
            throw new Unsuited("a value does not have the members of its type");
        }
        StringJoiner out = new StringJoiner(",", "(", ")");
        for (int i = 0; i < values.size(); i++) {
            String value = values.get(i);
            out.add(quote(value == null ? null : members.get(i).apply(value)));
        }
        return out.toString();
    }

    static List<@Nullable String> parse(String row) {
        List<@Nullable String> values = new ArrayList<>();
        for (int at = 1; at < row.length(); at++) {
            int start = at;
            StringBuilder value = new StringBuilder();
            for (boolean quoted = false; quoted || (row.charAt(at) != ',' && row.charAt(at) != ')'); at++) {
                char c = row.charAt(at);
                if (c == '\\' || (quoted && c == '"' && row.charAt(at + 1) == '"')) {
                    value.append(row.charAt(++at));
                } else if (c == '"') {
                    quoted = !quoted;
                } else {
                    value.append(c);
                }
            }
            values.add(at == start ? null : value.toString());
        }
        return values;
    }

    private static String quote(@Nullable String value) {
        if (value == null) {
            return "";
        }
        return value.isEmpty() || StringUtils.containsAny(value, "(),\"\\ \t\n\r\f\013")
                ? '"' + value.replace("\\", "\\\\").replace("\"", "\"\"") + '"'
                : value;
    }
}
