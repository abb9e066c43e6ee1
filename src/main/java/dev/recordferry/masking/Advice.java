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

    /** Without {@code digits}, which would leave the letters of a text. */
    private static final List<String> LAST_RESORTS = List.of("hash", "date", "number", Rules.NULL);

    /** The first rule that fits, of these and then of some that suit most types. */
    Optional<String> masking(ColumnName name, List<String> wishes) {
        return fitting.firstFitting(
                        name,
                        Stream.concat(wishes.stream(), LAST_RESORTS.stream()).toList())
                .map(rule -> line(name, "", rule));
    }

    /** For a column that needs some line. Where its name says nothing, free text is masked and the rest kept. */
    String decision(Table table, Column column) {
        ColumnName name = new ColumnName(table.name(), column.name());
        List<String> wishes = Hints.of(table, column);
        if (wishes.isEmpty()) {
            wishes = switch (column.type().kind()) {
                case TEXT, PADDED_TEXT, JSON, JSONB, BINARY, OTHER -> List.of("text");
                case INET -> List.of("ip");
                default -> List.of(Rules.KEEP);
            };
        }
        return masking(name, wishes).orElse(line(name, "", Rules.KEEP));
    }

    String line(ColumnName name, String path, String rule) {
        return "  " + exporterKey + ".mask." + name.inSettings() + path.replace(" ", "\\ ") + "=" + rule;
    }
}
