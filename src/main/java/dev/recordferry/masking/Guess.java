package dev.recordferry.masking;

import java.util.List;

/**
 * What a column or field seems to hold.
 *
 * @param rules the most fitting first; {@code keep} stands alone
 * @param reason a few words that quote no data
 */
record Guess(List<String> rules, String reason) {
    static Guess of(String reason, String... rules) {
        return new Guess(List.of(rules), reason);
    }

    static Guess keep(String reason) {
        return of(reason, Rules.KEEP);
    }

    boolean keeps() {
        return rules.contains(Rules.KEEP);
    }
}
