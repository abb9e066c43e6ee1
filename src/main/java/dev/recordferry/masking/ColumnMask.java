package dev.recordferry.masking;

import dev.recordferry.model.Mask;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * The mask of one column.
 *
 * @param rules by path
 * @param watched whether a collision would break something that only the masking itself can see
 */
record ColumnMask(String column, SortedMap<String, String> rules, Masker masker, boolean watched) {
    /** Whether values come out with parts that no rule touched. */
    boolean partial() {
        return !rules.containsKey("") || rules.containsValue(Rules.KEEP);
    }

    Stream<Mask> describe() {
        String fingerprint = Keys.digest(rules + masker.basis());
        return rules.entrySet().stream().map(rule -> new Mask(column, rule.getKey(), rule.getValue(), fingerprint));
    }
}
