package dev.recordferry.masking;

import dev.recordferry.model.AppliedMask;
import java.util.SortedMap;
import java.util.TreeMap;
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

    /** For the rows that keep a column which other rows mask. */
    static ColumnMask keeping(String column) {
        return new ColumnMask(
                column,
                new TreeMap<>(),
                new Masker((line, from, to, out) -> out.add(line, from, to), Masker.Distinct.ONE_TO_ONE),
                false);
    }

    ColumnMask watch() {
        return new ColumnMask(column, rules, masker, true);
    }

    /** Withheld members do not count, so that what has left under the other rules is not outdated by them. */
    String fingerprint() {
        SortedMap<String, String> decided = new TreeMap<>(rules);
        decided.values().removeIf(AppliedMask.UNDECIDED::equals);
        return Keys.digest(decided + masker.basis());
    }

    Stream<AppliedMask> describe() {
        String fingerprint = fingerprint();
        return rules.entrySet().stream()
                .map(rule -> new AppliedMask(column, rule.getKey(), rule.getValue(), fingerprint));
    }
}
