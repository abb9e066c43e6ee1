package dev.recordferry.masking.rules;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.recordferry.masking.value.CompiledRule;
import dev.recordferry.masking.value.UnsuitableRuleException;
import dev.recordferry.masking.value.ValueMask;
import dev.recordferry.masking.value.ValueType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The rule {@code part(REGEX, RULE)}: masks each piece that a group captures, or the whole value if there is none. */
record PartRule(Pattern regex, String rule, CompiledRule piece, CompiledRule whole, ValueType type, Rules rules)
        implements ValueMask.OfText {
    private static final Pattern CALL = Pattern.compile("(?s)part\\((.*?),\\s*(\\w+|(?i:value)\\s*\\(.*\\))\\s*\\)");

    /** An escape, a character class, or a parenthesis with its modifier or quantifier. */
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)\\\\Q.*?(?:\\\\E|$)|\\\\.|\\[\\^?\\]?(?:\\[:\\^?\\w+:\\]|\\\\.|[^\\]])*\\]|\\((?:\\?(?:P?<)?)?|\\)(?:\\{0?,?1\\}|[*+]|\\{\\d)?");

    private record Span(int start, int end) {}

    static CompiledRule of(String call, ValueType type, Rules rules) {
        type.requireLength(1);
        Matcher arguments = CALL.matcher(call);
        if (!arguments.matches()) {
            throw new UnsuitableRuleException(
                    "it needs a regular expression, a comma and a rule, as in part(^@([^:]+):, username)");
        }
        String name = StringUtils.substringBefore(arguments.group(2), '(');
        String rule = name.strip().toLowerCase(Locale.ROOT) + arguments.group(2).substring(name.length());
        if (rule.equals(Rules.KEEP) || rule.equals(Rules.NULL)) {
            throw new UnsuitableRuleException("a part of a text cannot take " + rule + " (value() removes the part)");
        }
        CompiledRule piece = rules.forText(rule, type);
        // Digits would leave the letters of a value that does not match.
        CompiledRule whole = rule.equals("digits") ? CharactersRule.of(type, rules.keys()) : piece;
        return new CompiledRule(
                new PartRule(compile(arguments.group(1).strip()), rule, piece, whole, type, rules),
                CompiledRule.Distinct.byHashIf(piece.distinct() != CompiledRule.Distinct.NO),
                piece.basis());
    }

    @Override
    public @Nullable String apply(String value) {
        List<Span> spans = captured(value);
        if (spans.isEmpty()) {
            return whole.apply(value);
        }
        String masked = replace(value, spans, piece.mask());
        return type.fits(masked) ? masked : shortened(value, spans);
    }

    /** The pieces share the remaining length. If that is too short for the rule, the entire value is masked. */
    private @Nullable String shortened(String value, List<Span> spans) {
        int kept = type.length(replace(value, spans, ValueMask.ofText(text -> "")));
        try {
            CompiledRule shorter = rules.forText(rule, type.sized((type.size() - kept) / spans.size()));
            String masked = replace(value, spans, shorter.mask());
            return shorter.distinct().byHash() == piece.distinct().byHash() && type.fits(masked)
                    ? masked
                    : whole.apply(value);
        } catch (UnsuitableRuleException tooShort) {
            return whole.apply(value);
        }
    }

    /** In order, without the empty ones and those inside another. */
    private List<Span> captured(String value) {
        List<Span> spans = new ArrayList<>();
        for (Matcher match = regex.matcher(value); match.find(); ) {
            for (int group = 1; group <= match.groupCount(); group++) {
                if (match.end(group) > match.start(group)) {
                    spans.add(new Span(match.start(group), match.end(group)));
                }
            }
        }
        spans.sort(Comparator.comparingInt(Span::start));
        List<Span> outermost = new ArrayList<>();
        for (Span span : spans) {
            if (outermost.isEmpty()
                    || span.start() >= outermost.get(outermost.size() - 1).end()) {
                outermost.add(span);
            }
        }
        return outermost;
    }

    private static String replace(String value, List<Span> spans, ValueMask mask) {
        StringBuilder out = new StringBuilder();
        int copied = 0;
        for (Span span : spans) {
            out.append(value, copied, span.start()).append(mask.apply(value.substring(span.start(), span.end())));
            copied = span.end();
        }
        return out.append(value, copied, value.length()).toString();
    }

    private static Pattern compile(String regex) {
        try {
            Pattern pattern = Pattern.compile(regex);
            if (pattern.groupCount() == 0) {
                throw new UnsuitableRuleException(
                        "its regular expression has no group (put parentheses around what is to be masked)");
            }
            if (repeatsAGroup(regex)) {
                throw new UnsuitableRuleException(
                        "its regular expression repeats a group, which captures only the last repetition"
                                + " (put a group around the whole repetition)");
            }
            return pattern;
        } catch (PatternSyntaxException e) {
            throw new UnsuitableRuleException(
                    "its regular expression is not valid in RE2's syntax, which has no lookaround and no"
                            + " backreferences (" + e.getDescription() + ": " + e.getPattern() + ")");
        }
    }

    /** Whether an outermost capturing group is repeated, by its own quantifier or by that of an enclosing group. */
    private static boolean repeatsAGroup(String regex) {
        record Open(boolean captures, int capturesBefore) {}
        Deque<Open> open = new ArrayDeque<>();
        int captures = 0;
        for (Matcher token = TOKEN.matcher(regex); token.find(); ) {
            String text = token.group();
            if (text.startsWith("(")) {
                open.push(new Open(!text.equals("(?"), captures));
                captures += open.element().captures() ? 1 : 0;
            } else if (text.startsWith(")")
                    && open.pop().capturesBefore() < captures
                    && !text.equals(")")
                    && !text.endsWith("}")
                    && open.stream().noneMatch(Open::captures)) {
                return true;
            }
        }
        return false;
    }
}
