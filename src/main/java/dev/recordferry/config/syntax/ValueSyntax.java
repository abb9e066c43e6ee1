package dev.recordferry.config.syntax;

import dev.recordferry.model.Wording;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What quotes, {@code #} and backslashes mean in a kind of value. Where they could mean two things, it is refused. */
public enum ValueSyntax {
    /** Surrounding quotes and a trailing comment are removed. */
    PLAIN,
    /** A masking rule: like {@link #PLAIN}, but its parentheses may hold any text. */
    RULE,
    /** Like {@link #PLAIN}, but never shown: a URL or an access key. */
    HIDDEN,
    /** Any text, never shown. */
    PASSWORD,
    /** Like {@link #PASSWORD}, but quotes that surround it in a file are removed. */
    TOKEN,
    /** A condition, in which quotes and backslashes are SQL's own. */
    SQL;

    private static final Pattern QUOTED = Pattern.compile("(?:\"([^\"]*+)\"|'([^']*+)')(?:\\h++#.*)?");
    private static final Pattern HASH = Pattern.compile("(?:^|\\h)#");
    private static final Pattern SPACED_HASH = Pattern.compile("(?:^|\\h)#(?:\\h|$)");
    private static final Pattern HASH_IN_PASSWORD = Pattern.compile("\\s#|^#\\s");
    private static final Pattern COMMENTED_PLACEHOLDER = Pattern.compile("(\\{\\{\\S*}})\\s++#.*");
    private static final Pattern SHELL_VARIABLE = Pattern.compile("\\$\\{[\\w.]++(?::[^{}]*+)?}");
    private static final Pattern SQL_QUOTES = Pattern.compile("'[^']*+'|\"[^\"]*+\"");
    private static final Pattern SQL_COMMENT = Pattern.compile("(?:^|\\s)#(?![>-])|--");
    private static final Pattern JAVA_ESCAPE = Pattern.compile("\\\\(?:\\\\|u\\p{XDigit}{4})");

    /** The shortest text that is a whole rule and is followed by a comment or by nothing. */
    private static final Pattern RULE_WITH_ARGUMENT = Pattern.compile(
            "(?is)(part\\s*+\\(.*?,\\s*+\\w++\\s*+(?:\\(.*?\\))?\\s*+\\)|\\w++\\s*+\\(.*?\\))(?:\\h++#.*)?");

    boolean secret() {
        return this == HIDDEN || this == PASSWORD || this == TOKEN;
    }

    /** The value without what surrounds it. Its placeholders are still in it. */
    String clean(Assignment assignment) {
        String text = assignment.text();
        return switch (this) {
            case PLAIN, HIDDEN -> plain(strip(text), assignment.inFile());
            case RULE -> rule(strip(text), assignment.inFile());
            case PASSWORD -> assignment.inFile() ? password(text) : text;
            case TOKEN -> assignment.inFile() ? token(strip(text)) : text;
            case SQL -> condition(text.strip(), assignment.inFile());
        };
    }

    /** Whether two lines say the same. Rules may differ in their comments, and in letter case if they take no argument. */
    boolean same(Assignment one, Assignment other) {
        if (one.text().equals(other.text())) {
            return true;
        }
        try {
            return this == RULE
                    && (clean(one).contains("(")
                            ? clean(one).equals(clean(other))
                            : clean(one).equalsIgnoreCase(clean(other)));
        } catch (InvalidValueException e) {
            return false;
        }
    }

    public static String unquote(String text) {
        Matcher quoted = QUOTED.matcher(text);
        return quoted.matches() ? quoted.group(text.startsWith("\"") ? 1 : 2) : text;
    }

    private String plain(String text, boolean inFile) {
        if (SHELL_VARIABLE.matcher(text).find()) {
            throw shellVariable();
        }
        Matcher comment = HASH.matcher(text);
        if (!inFile || QUOTED.matcher(text).matches() || !comment.find()) {
            return unquote(text);
        }
        Matcher spaced = SPACED_HASH.matcher(text).region(comment.start(), text.length());
        if (this == HIDDEN && !spaced.lookingAt()) {
            throw new InvalidValueException(
                    "The # may begin a comment or belong to the value. Give a comment its own line, or quote the value.");
        }
        return strip(text.substring(0, comment.start()));
    }

    /** Removes no-break spaces too, which text pasted from a web page has. */
    private static String strip(String text) {
        return StringUtils.strip(text.strip(), " \t\u00a0");
    }

    private String rule(String text, boolean inFile) {
        Matcher rule = RULE_WITH_ARGUMENT.matcher(text);
        if (!rule.matches()) {
            return plain(text, inFile);
        }
        return inFile ? rule.group(1) : text;
    }

    private static String password(String text) {
        Matcher placeholder = COMMENTED_PLACEHOLDER.matcher(text);
        if (placeholder.matches()) {
            return placeholder.group(1);
        }
        if (SHELL_VARIABLE.matcher(text).matches()) {
            throw shellVariable();
        }
        if (HASH_IN_PASSWORD.matcher(text).find()) {
            throw new InvalidValueException(
                    "The # may begin a comment or belong to the value. Give a comment its own line,"
                            + " or pass the value as {{env:NAME}}.");
        }
        return text;
    }

    private static String token(String text) {
        String token = unquote(password(text));
        if (SHELL_VARIABLE.matcher(token).matches()) {
            throw shellVariable();
        }
        return token;
    }

    private static String condition(String text, boolean inFile) {
        if (SQL_COMMENT.matcher(SQL_QUOTES.matcher(text).replaceAll("''")).find()) {
            throw new InvalidValueException("A comment cannot follow a condition. Give it its own line."
                    + " If # is an operator here, write it with no space before it.");
        }
        if (inFile && JAVA_ESCAPE.matcher(text).find()) {
            throw new InvalidValueException(
                    "Backslashes are not escapes in this file. Write one backslash for one, and each"
                            + " character as itself. If the SQL is meant as it stands, pass it as {{env:NAME}}.");
        }
        if (inFile) {
            Wording.decomposedLetter(text).ifPresent(letter -> {
                throw new InvalidValueException(
                        "Its " + letter + " is a letter and a separate accent, which does not equal the usual " + letter
                                + ". Type it again. If the data is written that way, pass the SQL as {{env:NAME}}.");
            });
        }
        return text;
    }

    private static InvalidValueException shellVariable() {
        return new InvalidValueException("${NAME} is not a placeholder here. Write {{env:NAME}}.");
    }
}
