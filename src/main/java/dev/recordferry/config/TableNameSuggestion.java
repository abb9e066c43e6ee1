package dev.recordferry.config;

import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.TableListing;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests the table that a mistyped name may mean. */
final class TableNameSuggestion {
    private static final LevenshteinDistance TYPO = new LevenshteinDistance(2);

    private TableNameSuggestion() {}

    /** A sentence with a space before it; empty if there are no tables. */
    static String suggestion(String typed, List<TableListing> tables) {
        return nearest(typed, tables)
                .map(table -> " The nearest name is " + table + ".")
                .orElse("");
    }

    /** Whether the names are at most two edits apart. */
    static boolean similar(String one, String other) {
        return TYPO.apply(lowerCase(one), lowerCase(other)) >= 0;
    }

    /** The schema may be the mistaken part, so the table's own name counts first. */
    private static Optional<TableName> nearest(String typed, List<TableListing> tables) {
        String name = typed.substring(typed.lastIndexOf('.') + 1);
        return tables.stream()
                .map(TableListing::name)
                .min(Comparator.comparingInt((TableName table) ->
                                Math.min(distance(name, table.name()), distance(typed, table.toString())))
                        .thenComparingInt(table -> distance(typed, table.toString())));
    }

    private static int distance(String typed, String name) {
        return LevenshteinDistance.getDefaultInstance().apply(lowerCase(StringUtils.left(typed, 200)), lowerCase(name));
    }

    private static String lowerCase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
