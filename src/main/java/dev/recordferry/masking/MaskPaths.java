package dev.recordferry.masking;

import java.util.Comparator;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Compares the paths of lines, such as {@code /contacts/phone}. The empty path is the whole column. */
final class MaskPaths {
    private MaskPaths() {}

    static int depth(String path) {
        return StringUtils.countMatches(path, '/');
    }

    /** Whether the other path is this one or lies below it. */
    static boolean covers(String path, String other) {
        String[] steps = StringUtils.split(path, '/');
        String[] others = StringUtils.split(other, '/');
        return steps.length <= others.length
                && IntStream.range(0, steps.length).allMatch(i -> PathProgress.matches(steps[i], others[i]));
    }

    /** Whether the deepest of these rules that covers a path masks it. */
    static boolean masked(Map<String, String> rules, String path) {
        return rules.entrySet().stream()
                .filter(rule -> covers(rule.getKey(), path))
                .max(Comparator.comparing(rule -> depth(rule.getKey())))
                .filter(rule -> !rule.getValue().equals(Rules.KEEP))
                .isPresent();
    }
}
