package dev.recordferry.masking.classify;

import static java.util.function.Predicate.not;

import dev.recordferry.masking.classify.Guess.Hint;
import dev.recordferry.model.DataType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/**
 * Decides by the values whether a text or number is the personal data that its name mentions. {@code email_work} may
 * hold addresses and {@code email_digest} none; {@code phone_verified} may be a flag, or the number that was verified.
 *
 * @param name as {@link NameHints#words} returns it
 * @param distinct the sampled values
 * @param codes whether they are a few words or small numbers that repeat
 */
record Mention(String name, List<String> distinct, boolean codes) {
    private static final Predicate<String> LONG_NUMBER =
            value -> StringUtils.getDigits(value).length() >= 5;

    /** By rule, a test that the values of its kind pass, however badly they were typed. */
    private static final Map<String, Predicate<String>> FORMATS = Map.of(
            "email",
            value -> value.contains("@"),
            "phone",
            LONG_NUMBER.and(not(ValueFormats::random)),
            "ip",
            ValueFormats.matches(".*[.:].*[.:].*|-?\\d{6,}"),
            "url",
            value -> StringUtils.containsAny(value, '/', '.'));

    /** What applications store in place of NULL. It says nothing about the values of other rows. */
    private static final Predicate<String> NO_VALUE = ValueFormats.matches("(?:0|-1)(?:\\.0*)?");

    private static final Predicate<String> PHONE_OR_ACCOUNT_NUMBER =
            ValueFormats.matches("\\+?\\(?\\d(?:[ ()/-]{0,2}\\d){6,}");

    /** What the name and the values agree on. Empty if the column is to be judged like one whose name says nothing. */
    Optional<Guess> guess(String table, DataType.Kind kind) {
        Optional<Guess> named = NameHints.of(table, name, kind);
        List<Hint> mentioned = NameHints.mentioned(name, kind);
        if (named.isEmpty()) {
            return NameHints.CODE.test(name)
                    ? mentioned.stream().filter(this::confirmed).findFirst().map(Hint::guess)
                    : named;
        }
        if (mentioned.isEmpty() || NameHints.SENSITIVE.test(name)) {
            return named;
        }
        return mentioned.stream()
                .filter(not(this::contradicted))
                .findFirst()
                .map(Hint::guess)
                .or(this::derived);
    }

    /** For a name that ends like that of a state or a type. */
    private boolean confirmed(Hint hint) {
        boolean numbers = hint.guess().rules().contains("digits") && !NameHints.ABOUT.test(name);
        return (numbers && distinct.stream().anyMatch(PHONE_OR_ACCOUNT_NUMBER.and(not(ValueFormats.DATE))))
                || (NameHints.VERIFIED.test(name) && !distinct.isEmpty() && !codes && !contradicted(hint));
    }

    private boolean contradicted(Hint hint) {
        boolean question = NameHints.QUESTION.test(name);
        if (!question && NameHints.endsIn(hint, name)) {
            return false;
        }
        Predicate<String> format = FORMATS.get(hint.guess().best());
        if (distinct.isEmpty() || (!question && distinct.stream().allMatch(NO_VALUE))) {
            return NameHints.ATTRIBUTE.test(name);
        }
        if (distinct.stream().allMatch(ValueFormats.DATE)) {
            return NameHints.EVENT_TIME.or(NameHints.VERIFIED).test(name) && !hint.equals(NameHints.BIRTH);
        }
        if (format != null) {
            return distinct.stream().noneMatch(format);
        }
        boolean flag = List.of("0", "1").containsAll(distinct) && (question || distinct.contains("1"));
        return flag || NameHints.ATTRIBUTE.test(name);
    }

    /** A digest or a part of a personal value is not kept, even if it is a key or repeats. */
    private Optional<Guess> derived() {
        if (distinct.stream().anyMatch(ValueFormats::random)) {
            String rule = distinct.stream().allMatch(ValueFormats.UUID) ? "uuid" : "hash";
            return Optional.of(Guess.of("could be tokens or hashes of personal values", rule));
        }
        return NameHints.PART.test(name)
                ? Optional.of(Guess.of("named like a part of something personal", "characters", "digits"))
                : Optional.empty();
    }
}
