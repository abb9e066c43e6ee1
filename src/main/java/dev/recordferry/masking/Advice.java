package dev.recordferry.masking;

import dev.recordferry.model.Column;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes lines of the settings that are ready to paste, each with a rule that its column can take. */
record Advice(String exporterKey, Fitting fitting) {
    /** Stands between the reason why columns or fields are refused and their lines. */
    static final String ADD_LINES =
            ", and have no rule. Add these lines, with keep as the rule where the values may leave as they are:\n";

    static final String NOTHING_FITS =
            "REVIEW: no masking rule fits, so it leaves as it is unless you exclude its table";

    /** Without {@code digits}, which would leave the letters of a text. */
    private static final List<String> LAST_RESORTS =
            List.of("hash", "characters", "date", "number", Rules.NULL, Rules.BLANK);

    /** These rules, and then some that suit most types. */
    static List<String> candidates(List<String> wishes) {
        return Stream.concat(wishes.stream(), LAST_RESORTS.stream()).distinct().toList();
    }

    /** The line with the first of the {@link #candidates} that fits. */
    Optional<String> masking(ColumnName name, List<String> wishes) {
        return fitting.firstFitting(name, candidates(wishes)).map(rule -> line(name, "", rule));
    }

    /** For a column that needs some line, judged without its values. */
    String decision(Table table, Column column) {
        ColumnName name = new ColumnName(table.name(), column.name());
        Guess guess = new ColumnGuesser(fitting, table, 0).guess(column, List.of());
        return masking(name, guess.rules()).orElse("  # " + NOTHING_FITS + "\n" + line(name, "", Rules.KEEP));
    }

    String line(ColumnName name, String path, String rule) {
        return "  " + exporterKey + ".mask." + key(name, path) + "=" + rule;
    }

    static String key(ColumnName name, String path) {
        return name.inSettings() + path.replace(" ", "\\ ");
    }
}
