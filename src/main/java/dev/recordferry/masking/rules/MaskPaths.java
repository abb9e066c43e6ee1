package dev.recordferry.masking.rules;

import dev.recordferry.masking.nested.PathMatch;
import dev.recordferry.masking.value.ColumnName;
import dev.recordferry.masking.value.ValueType;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.catalog.Catalog;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Compares the paths of lines, such as {@code /contacts/phone}. The empty path is the whole column. */
public final class MaskPaths {
    private MaskPaths() {}

    /** The rules by path of a column that has this one rule. */
    public static SortedMap<String, String> whole(String rule) {
        return new TreeMap<>(Map.of("", rule));
    }

    public static int depth(String path) {
        return StringUtils.countMatches(path, '/');
    }

    /** The members of a composite column at all depths, by paths such as {@code /home} and {@code /home/street}. */
    public static Map<String, ValueType.Member> members(Column column, Catalog catalog) {
        Map<String, ValueType.Member> found = new LinkedHashMap<>();
        if (column.type().kind() == DataType.Kind.OTHER) {
            addMembers("", ValueType.of(column, catalog), found);
        }
        return found;
    }

    private static void addMembers(String parent, ValueType type, Map<String, ValueType.Member> found) {
        for (ValueType.Member member : type.members()) {
            String path = parent + "/" + ColumnName.plain(member.column().name());
            found.put(path, member);
            addMembers(path, member.type(), found);
        }
    }

    /** Whether the other path is this one or lies below it. */
    public static boolean covers(String path, String other) {
        String[] steps = StringUtils.split(path, '/');
        String[] others = StringUtils.split(other, '/');
        return steps.length <= others.length
                && IntStream.range(0, steps.length).allMatch(i -> PathMatch.matches(steps[i], others[i]));
    }

    public static boolean overlap(String one, String other) {
        return covers(one, other) || covers(other, one);
    }

    /** Whether the deepest of these rules that covers a path masks it. */
    public static boolean masked(Map<String, String> rules, String path) {
        return rules.entrySet().stream()
                .filter(rule -> covers(rule.getKey(), path))
                .max(Comparator.comparing(rule -> depth(rule.getKey())))
                .filter(rule -> !rule.getValue().equals(Rules.KEEP))
                .isPresent();
    }
}
