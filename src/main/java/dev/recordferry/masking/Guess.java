package dev.recordferry.masking;

import java.util.List;

/**
 * What a column or field seems to hold.
 *
 * @param rules the most fitting first; {@code keep} stands alone
 * @param reason a few words that quote no data
 * @param firm whether a name, a type or a known format says so, and not merely the spread of the values
 */
record Guess(List<String> rules, String reason, boolean firm) {
    static Guess of(String reason, String... rules) {
        return new Guess(List.of(rules), reason, true);
    }

    static Guess keep(String reason) {
        return of(reason, Rules.KEEP);
    }

    static Guess weak(String reason, String... rules) {
        return new Guess(List.of(rules), reason, false);
    }

    boolean keeps() {
        return rules.contains(Rules.KEEP);
    }

    /** Whether it is known to be personal or secret. */
    boolean personal() {
        return firm && !keeps();
    }
}
