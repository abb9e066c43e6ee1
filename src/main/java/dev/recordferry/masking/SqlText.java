package dev.recordferry.masking;

import java.util.regex.Pattern;

/** Looks into definitions, which the catalog has only as SQL. In doubt it finds too much. */
final class SqlText {
    private static final String TELLING_LITERAL = "'[^'\\p{L}\\p{N}]*+[\\p{L}\\p{N}]";
    private static final Pattern LITERAL = Pattern.compile("'[^']*+'");

    private SqlText() {}

    static boolean mentions(String sql, String name) {
        return Pattern.compile(identifier(name)).matcher(sql).find();
    }

    /** Whether a column is compared with a literal that holds a letter or a digit. */
    static boolean comparesWithLiteral(String sql, String column) {
        String operator = "[\")]*+(?:::[a-z ]++\\)*+)*+\\s*+(?:[=<>!~][=<>!~*]*+|IS DISTINCT FROM)";
        return Pattern.compile(identifier(column) + operator + "(?:\\s|[A-Z]++|\\w*+[(\\[])*+" + TELLING_LITERAL + "|"
                        + TELLING_LITERAL + "[^']*+'" + operator + "(?:\\s|\\w*+\\()*+\"?" + identifier(column))
                .matcher(sql)
                .find();
    }

    /** Whether an exclusion constraint asks no more of a column than a unique one would. */
    static boolean excludesOnlyEquals(String sql, String column) {
        return !Pattern.compile(identifier(column) + "(?!\"?+ WITH =[,)])")
                .matcher(sql)
                .find();
    }

    /** Whether some literal holds a letter or a digit. */
    static boolean hasLiteral(String sql) {
        return LITERAL.matcher(sql)
                .results()
                .anyMatch(found -> found.group().codePoints().anyMatch(Character::isLetterOrDigit));
    }

    private static String identifier(String name) {
        return "(?<![\\p{L}\\p{N}_])" + Pattern.quote(name.replace("\"", "\"\"")) + "(?![\\p{L}\\p{N}_])";
    }
}
