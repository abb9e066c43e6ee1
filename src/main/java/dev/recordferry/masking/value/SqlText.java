package dev.recordferry.masking.value;

import java.util.regex.Pattern;

/** Searches definitions, which the catalog has only as SQL text. In doubt it reports a match. */
public final class SqlText {
    private static final String LITERAL_WITH_DATA = "'[^'\\p{L}\\p{N}]*+[\\p{L}\\p{N}]";
    private static final Pattern LITERAL = Pattern.compile("'[^']*+'");

    private SqlText() {}

    public static boolean mentions(String sql, String name) {
        return contains(sql, identifier(name));
    }

    /** Whether a column is compared with a literal that contains a letter or a digit. */
    public static boolean comparesWithLiteral(String sql, String column) {
        String operator = "[\")]*+(?:::[a-z ]++\\)*+)*+\\s*+(?:[=<>!~][=<>!~*]*+|IS DISTINCT FROM)";
        String columnFirst = identifier(column) + operator + "(?:\\s|[A-Z]++|\\w*+[(\\[])*+" + LITERAL_WITH_DATA;
        String literalFirst = LITERAL_WITH_DATA + "[^']*+'" + operator + "(?:\\s|\\w*+\\()*+\"?" + identifier(column);
        return contains(sql, columnFirst + "|" + literalFirst);
    }

    /** Whether an exclusion constraint compares a column only with {@code =}, as a unique constraint would. */
    public static boolean excludesOnlyEquals(String sql, String column) {
        return !contains(sql, identifier(column) + "(?!\"?+ WITH =[,)])");
    }

    /** Whether some literal contains a letter or a digit. */
    public static boolean hasLiteral(String sql) {
        return LITERAL.matcher(sql)
                .results()
                .anyMatch(found -> found.group().codePoints().anyMatch(Character::isLetterOrDigit));
    }

    private static boolean contains(String sql, String regex) {
        return Pattern.compile(regex).matcher(sql).find();
    }

    private static String identifier(String name) {
        return "(?<![\\p{L}\\p{N}_])" + Pattern.quote(name.replace("\"", "\"\"")) + "(?![\\p{L}\\p{N}_])";
    }
}
