package dev.recordferry.masking;

import dev.recordferry.model.Table;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Formats mask lines that are ready to paste into the settings, each with a rule that is valid for its column. */
record Advice(String exporterKey, Fitting fitting) {

    static final String NOTHING_FITS =
            "REVIEW: no masking rule fits, so it leaves as it is unless you exclude its table";

    /** Not {@code digits}, which would leave the letters of a text unmasked. */
    private static final List<String> FALLBACKS =
            List.of("hash", "characters", "date", "number", Rules.NULL, Rules.BLANK);

    /** The preferred rules, followed by fallbacks that support most types. */
    static List<String> candidates(List<String> preferred) {
        return Stream.concat(preferred.stream(), FALLBACKS.stream()).distinct().toList();
    }

    /** The line with the first of the {@link #candidates} that is valid for the column. */
    Optional<String> masking(ColumnName name, List<String> preferred) {
        return fitting.firstFitting(name, candidates(preferred)).map(rule -> line(name, "", rule));
    }

    /** The line for an undecided column, guessed from its definition alone. */
    String decision(ColumnName name) {
        Decisions decisions = fitting.decisions();
        Guess guess = guesser(decisions.table(name), 0).guess(decisions.column(name), List.of());
        return masking(name, guess.rules()).orElse("  # " + NOTHING_FITS + "\n" + line(name, "", Rules.KEEP));
    }

    ColumnGuesser guesser(Table table, long rows) {
        return new ColumnGuesser(fitting.catalog(), fitting.decisions()::joined, table, rows);
    }

    String line(ColumnName name, String path, String rule) {
        return "  " + exporterKey + ".mask." + name.inSettings(path) + "=" + rule;
    }
}
