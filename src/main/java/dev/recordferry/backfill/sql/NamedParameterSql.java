package dev.recordferry.backfill.sql;

import static java.util.stream.Collectors.joining;

import dev.recordferry.config.SettingsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** One statement of a user's, cut just far enough to tell its {@code :name}s from strings, comments, casts and slices. */
public final class NamedParameterSql {
    private static final String WORD = "[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_$]*+";
    private static final Pattern WORDS = Pattern.compile(WORD);
    private static final Pattern PARAMETER = Pattern.compile(":(?:(?!\\d)(" + WORD + ")|\"([^\"]++)\")");
    private static final Pattern DOLLARS = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\p{N}_]*+)?\\$");
    private static final Pattern ENDS_TRANSACTION = Pattern.compile(
            "(?:commit|rollback(?! (?:work |transaction )?to\\b)|begin|start|end|abort|set (?:session |@@)?autocommit)\\b");
    private static final Pattern DEFINES = Pattern.compile(
            "(?:(?:create|drop)(?! temporary)|alter|truncate|rename|lock|grant|revoke|analyze|optimize)\\b");

    private enum Kind {
        CODE,
        /** A string or a comment. */
        OPAQUE,
        QUOTED_NAME,
        PARAMETER,
        /** In square brackets, where {@code :n} is the end of a slice unless a column has that name. */
        PARAMETER_OR_SLICE
    }

    private record Token(Kind kind, String text) {}

    /** A statement for JDBC, and the column that each of its marks takes. */
    public record Bound(String sql, List<SelectedColumn> parameters) {}

    private final String what;
    private final Dialect dialect;
    private final List<Token> tokens = new ArrayList<>();

    private NamedParameterSql(String what, Dialect dialect) {
        this.what = what;
        this.dialect = dialect;
    }

    /**
     * The statements between the semicolons of a text.
     *
     * @param what the key that holds it, for messages
     */
    public static List<NamedParameterSql> split(String what, String text, Dialect dialect, boolean backslashEscapes) {
        List<NamedParameterSql> all = new ArrayList<>();
        NamedParameterSql current = new NamedParameterSql(what, dialect);
        int brackets = 0;
        for (int at = 0; at < text.length(); ) {
            char c = text.charAt(at);
            if (c == ';') {
                all.add(current);
                current = new NamedParameterSql(what, dialect);
                at++;
            } else {
                brackets += c == '[' ? 1 : c == ']' ? -1 : 0;
                at = current.take(text, at, backslashEscapes, brackets > 0);
            }
        }
        all.add(current);
        all.removeIf(statement -> statement.outline().isEmpty());
        return all;
    }

    /** Takes the token that begins here, and returns where it ends. */
    private int take(String text, int at, boolean backslashEscapes, boolean inBrackets) {
        char c = text.charAt(at);
        String before = tokens.isEmpty() ? " " : tokens.get(tokens.size() - 1).text();
        if (startsLineComment(text, at)) {
            tokens.add(new Token(Kind.CODE, " "));
            int end = text.indexOf('\n', at);
            return end < 0 ? text.length() : end;
        }
        if (text.startsWith("/*", at)) {
            return add(Kind.OPAQUE, text, at, endOfComment(text, at));
        }
        if (c == '\'') {
            boolean escapes = backslashEscapes || (dialect == Dialect.POSTGRES && before.equalsIgnoreCase("e"));
            return add(Kind.OPAQUE, text, at, endOfQuote(text, at, escapes));
        }
        if (c == '"' || (c == '`' && dialect != Dialect.POSTGRES)) {
            return add(Kind.QUOTED_NAME, text, at, endOfQuote(text, at, c == '"' && backslashEscapes));
        }
        String dollars = c == '$' && dialect != Dialect.MYSQL ? match(DOLLARS, text, at) : "";
        if (!dollars.isEmpty()) {
            int end = text.indexOf(dollars, at + dollars.length());
            if (end < 0) {
                throw unclosed(dollars);
            }
            return add(Kind.OPAQUE, text, at, end + dollars.length());
        }
        if (text.startsWith("::", at) || text.startsWith("??", at)) {
            return add(Kind.CODE, text, at, at + 2);
        }
        char last = before.charAt(before.length() - 1);
        String parameter = c == ':' && !Character.isLetterOrDigit(last) && "_)]'\"".indexOf(last) < 0
                ? match(PARAMETER, text, at)
                : "";
        if (!parameter.isEmpty()) {
            return add(inBrackets ? Kind.PARAMETER_OR_SLICE : Kind.PARAMETER, text, at, at + parameter.length());
        }
        return add(Kind.CODE, text, at, at + Math.max(1, match(WORDS, text, at).length()));
    }

    private boolean startsLineComment(String text, int at) {
        boolean dashes = text.startsWith("--", at);
        return switch (dialect) {
            case POSTGRES -> dashes;
            case H2 -> dashes || text.startsWith("//", at);
            case MYSQL -> text.charAt(at) == '#' || (dashes && (at + 2 == text.length() || text.charAt(at + 2) <= ' '));
        };
    }

    private int endOfComment(String text, int start) {
        int depth = 1;
        int at = start + 2;
        while (at < text.length()) {
            int step = text.startsWith("*/", at) ? -1 : dialect != Dialect.MYSQL && text.startsWith("/*", at) ? 1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
            if (depth == 0) {
                return at;
            }
        }
        throw unclosed("/*");
    }

    private int endOfQuote(String text, int start, boolean escapes) {
        char quote = text.charAt(start);
        int at = start + 1;
        while (at < text.length()) {
            char c = text.charAt(at);
            boolean doubled = c == quote && at + 1 < text.length() && text.charAt(at + 1) == quote;
            if (c == quote && !doubled) {
                return at + 1;
            }
            at += doubled || (escapes && c == '\\') ? 2 : 1;
        }
        throw unclosed(String.valueOf(quote));
    }

    private SettingsException unclosed(String opening) {
        return new SettingsException("In " + what + ", a " + opening
                + " is never closed. If the SQL holds a #, put it on indented lines below a |, or YAML ends it there.");
    }

    private static String match(Pattern pattern, String text, int at) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        return matcher.lookingAt() ? matcher.group() : "";
    }

    private int add(Kind kind, String text, int start, int end) {
        tokens.add(new Token(kind, text.substring(start, end)));
        return end;
    }

    /** In lower case and with single spaces, without strings, comments and the quotes of names. */
    String outline() {
        return StringUtils.normalizeSpace(tokens.stream()
                .map(token -> switch (token.kind()) {
                    case OPAQUE -> " ";
                    case QUOTED_NAME -> token.text().substring(1, token.text().length() - 1);
                    default -> token.text();
                })
                .collect(joining())
                .toLowerCase(Locale.ROOT));
    }

    public boolean has(String regex) {
        return Pattern.compile(regex).matcher(outline()).find();
    }

    /** Whether running it would commit or roll back. MySQL and H2 commit before they change a definition. */
    public boolean endsTransaction() {
        String outline = outline();
        return ENDS_TRANSACTION.matcher(outline).lookingAt()
                || (dialect != Dialect.POSTGRES && DEFINES.matcher(outline).lookingAt());
    }

    /** For JDBC, with nothing bound. */
    public String plain() {
        return tokens.stream().map(this::forJdbc).collect(joining()).strip();
    }

    public Bound bind(List<SelectedColumn> fields) {
        return bind(fields, SelectedColumn::mark, "");
    }

    /** With variables in place of some fields' marks. */
    Bound bind(List<SelectedColumn> fields, Map<SelectedColumn, String> variables) {
        Bound all = bind(fields, field -> variables.getOrDefault(field, field.mark()), "");
        return new Bound(
                all.sql(),
                all.parameters().stream()
                        .filter(field -> !variables.containsKey(field))
                        .toList());
    }

    /** An UPDATE with this FROM clause, and other expressions in place of its marks. */
    String joined(String from, List<SelectedColumn> fields, Function<SelectedColumn, String> value) {
        return bind(fields, value, from).sql();
    }

    private Bound bind(List<SelectedColumn> fields, Function<SelectedColumn, String> mark, String beforeWhere) {
        StringBuilder sql = new StringBuilder();
        List<SelectedColumn> parameters = new ArrayList<>();
        for (Token token : tokens) {
            Optional<SelectedColumn> field = token.kind() == Kind.PARAMETER || token.kind() == Kind.PARAMETER_OR_SLICE
                    ? SelectedColumn.find(fields, StringUtils.strip(token.text().substring(1), "\""))
                    : Optional.empty();
            if (field.isEmpty() && token.kind() == Kind.PARAMETER) {
                throw SelectedColumn.missing(what + " uses " + token.text(), fields);
            }
            field.ifPresent(parameters::add);
            if (token.kind() == Kind.CODE && token.text().equalsIgnoreCase("where")) {
                sql.append(beforeWhere);
            }
            sql.append(field.map(mark).orElseGet(() -> forJdbc(token)));
        }
        return new Bound(sql.toString().strip(), parameters);
    }

    private String forJdbc(Token token) {
        if (!token.text().equals("?")) {
            return token.text();
        }
        if (dialect != Dialect.POSTGRES) {
            throw new SettingsException(what + " holds a ?. Bind a selected column by its name, as in :id.");
        }
        return "??";
    }
}
