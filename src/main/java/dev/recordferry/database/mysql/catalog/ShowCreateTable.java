package dev.recordferry.database.mysql.catalog;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code SHOW CREATE TABLE} says, cut into words. It is the only account of a table's constraints that a user with
 * nothing but {@code SELECT} gets. A word runs to the next space that is outside of quotes, parentheses and comments.
 *
 * @param items the words of each column, index and constraint
 * @param options the words after them
 */
public record ShowCreateTable(List<List<String>> items, List<String> options) {
    static ShowCreateTable parse(String statement) {
        List<String> words = words(statement);
        // CREATE TABLE "name" (items) options
        return new ShowCreateTable(
                parts(words.get(3)).stream().map(ShowCreateTable::words).toList(), words.subList(4, words.size()));
    }

    /** The value of an option such as {@code ENGINE=InnoDB}. */
    Optional<String> option(String name) {
        return options.stream()
                .filter(word -> word.startsWith(name + "="))
                .map(word -> word.substring(name.length() + 1))
                .findFirst();
    }

    /** From {@code PARTITION BY} on, if the table is partitioned. */
    @Nullable
    String partitioning() {
        List<String> plain =
                words(String.join(" ", options).replaceFirst("(?s)/\\*!\\d+ (PARTITION BY .*) \\*/$", "$1"));
        int at = Collections.indexOfSubList(plain, List.of("PARTITION", "BY"));
        return at < 0 ? null : String.join(" ", plain.subList(at + 2, plain.size()));
    }

    public static List<String> words(String text) {
        return split(text, " \n");
    }

    /** What commas part within a word's outer parentheses. */
    public static List<String> parts(String word) {
        return split(word.substring(word.indexOf('(') + 1, word.lastIndexOf(')')), ",");
    }

    /** The quoted names in some SQL, in order and each once. */
    public static List<String> names(String text) {
        Set<String> names = new LinkedHashSet<>();
        for (int at = 0; at < text.length(); ) {
            int end = skip(text, at);
            if (text.charAt(at) == '"' || text.charAt(at) == '`') {
                String quote = text.substring(at, at + 1);
                names.add(text.substring(at + 1, end - 1).replace(quote + quote, quote));
            }
            at = end;
        }
        return List.copyOf(names);
    }

    private static List<String> split(String text, String separators) {
        List<String> pieces = new ArrayList<>();
        int depth = 0;
        int start = 0;
        for (int at = 0; at < text.length(); at = skip(text, at)) {
            char c = text.charAt(at);
            if (c == '(' || text.startsWith("/*", at)) {
                depth++;
            } else if (c == ')' || text.startsWith("*/", at)) {
                depth--;
            } else if (depth == 0 && separators.indexOf(c) >= 0) {
                pieces.add(text.substring(start, at).strip());
                start = at + 1;
            }
        }
        pieces.add(text.substring(start).strip());
        return pieces.stream().filter(piece -> !piece.isEmpty()).toList();
    }

    /** Past one character, or past all that it opens if it is a quote. */
    private static int skip(String text, int start) {
        char quote = text.charAt(start);
        int at = start + 1;
        if (quote != '\'' && quote != '"' && quote != '`') {
            return at;
        }
        while (at < text.length()) {
            char c = text.charAt(at++);
            if ((c == '\\' && quote == '\'') || (c == quote && at < text.length() && text.charAt(at) == quote)) {
                at++;
            } else if (c == quote) {
                break;
            }
        }
        return Math.min(at, text.length());
    }
}
