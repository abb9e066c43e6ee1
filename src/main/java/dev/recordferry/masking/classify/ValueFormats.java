package dev.recordferry.masking.classify;

import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** Recognizes personal and secret values by their format. */
public final class ValueFormats {
    private record Format(Predicate<String> test, Guess guess) {
        Format(String what, String rules, Predicate<String> test) {
            this(test, Guess.of("holds " + what, StringUtils.split(rules, '|')));
        }
    }

    static final Predicate<String> UUID = matches("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    static final Predicate<String> DIGEST = matches("\\p{XDigit}{24,128}").and(value -> !StringUtils.isNumeric(value));
    static final Predicate<String> DATE = matches("\\d{4}-\\d\\d-\\d\\d(?:[ T][\\d:.]+ ?(?:Z|UTC|[+-][\\d:]+)?)?");

    private static final int TESTED_LENGTH = 500;
    private static final Pattern TOKEN = Pattern.compile("[\\w+/=-]{16,}+");
    private static final List<Format> ALL = List.of(
            new Format("private keys", "hash", finds("-----BEGIN [A-Z ]*PRIVATE KEY|^PuTTY-User-Key|^AGE-SECRET-KEY-")),
            new Format(
                    "password hashes",
                    "hash",
                    finds(
                            "^(?:\\$wp)?\\$(?:2[abxy]?|[1567PHSy]|argon2\\w+|scrypt|pbkdf2[\\w-]*|apr1|sha1|md5|bcrypt[\\w-]*)\\$"
                                    + "|^(?:pbkdf2|argon2|bcrypt|scrypt|sha\\d+|md5|SCRAM-SHA)[\\w:-]*\\$"
                                    + "|^\\{(?i:S?SHA\\d*|S?MD5|CRYPT|bcrypt|pbkdf2\\w*|argon2|scrypt)}"
                                    + "|^\\*[0-9A-F]{40}$|^md5[0-9a-f]{32}$|^AQAAAA[\\w+/=]{40}")),
            new Format(
                    "tokens",
                    "hash",
                    finds(
                            "^(?:Bearer )?eyJ[\\w-]+\\.[\\w-]+\\.|^(?:[sr]k[_-]|gh[pousr]_|glpat-|xox[a-z]-|syt_|AKIA)[\\w-]{16}")),
            new Format("user ids with a server", "part(^@([^:]+):, username)", matches("@[^\\s:@]+:[\\w.:-]+")),
            new Format("URLs", "url", matches("(?i)(?:[a-z][a-z\\d+]{1,15}://|www\\.)\\S+")),
            new Format("email addresses", "email", matches("[^\\s@]{1,64}@[\\p{L}\\d_.-]+\\.\\p{L}{2,}")),
            new Format(
                    "IP addresses",
                    "ip|digits",
                    matches(
                            "(?:(?:::ffff:)?(?:\\d{1,3}\\.){3}\\d{1,3}|(?=.*\\d)(?=.*::|(?:.*:){7})[\\p{XDigit}:]{3,39})(?:[/:]\\d+)?")),
            new Format("hardware addresses", "characters", matches("\\p{XDigit}{2}(?:[:-]\\p{XDigit}{2}){5}")),
            new Format(
                    "card numbers",
                    "digits",
                    matches("[2-6](?:[ -]?\\d){12,18}").and(ValueFormats::passesLuhn)),
            new Format(
                    "IBANs",
                    "characters",
                    matches("[A-Z]{2}\\d\\d(?: ?[A-Z\\d]){11,30}")
                            .and(DIGEST.negate())
                            .and(ValueFormats::passesMod97)),
            new Format("official numbers", "digits", matches("\\d{3}-\\d\\d-\\d{4}")),
            new Format(
                    "coordinates",
                    "coordinate|digits",
                    matches("\\(?-?\\d{1,3}\\.\\d{3,}[,; ] ?-?\\d{1,3}\\.\\d{3,}\\)?")),
            new Format(
                    "phone numbers",
                    "phone|digits",
                    matches("\\+\\d[\\d ()./-]{6,20}|\\(?\\d{3}\\)?[ .-]\\d{3}[ .-]\\d{4}|0\\d{1,4}[ /][\\d ]{6,12}")),
            new Format(
                    "text with email or IP addresses",
                    "text",
                    finds("\\w@[\\w-]+\\.\\p{Alpha}{2}|\\b(?:\\d{1,3}\\.){3}\\d")));

    private ValueFormats() {}

    static Optional<Guess> of(String value) {
        String start = StringUtils.left(value, TESTED_LENGTH).strip();
        return ALL.stream()
                .filter(format -> format.test().test(start))
                .findFirst()
                .map(Format::guess);
    }

    /** Whether a value has a long run in which digits, capitals and small letters alternate as in a random token. */
    public static boolean random(String value) {
        return UUID.or(DIGEST).test(value)
                || (value.length() <= TESTED_LENGTH
                        && !StringUtils.containsWhitespace(value)
                        && TOKEN.matcher(value)
                                .results()
                                .anyMatch(run -> 3 * StringUtils.splitByCharacterTypeCamelCase(run.group()).length
                                        >= run.group().length()));
    }

    private static boolean passesLuhn(String number) {
        String digits = StringUtils.reverse(StringUtils.getDigits(number));
        int sum = 0;
        for (int i = 0; i < digits.length(); i++) {
            int weighted = (digits.charAt(i) - '0') << (i % 2);
            sum += weighted / 10 + weighted % 10;
        }
        return sum % 10 == 0;
    }

    private static boolean passesMod97(String iban) {
        String plain = iban.replace(" ", "");
        String digits = (plain.substring(4) + plain.substring(0, 4))
                .chars()
                .mapToObj(letter -> String.valueOf(Character.digit(letter, 36)))
                .collect(Collectors.joining());
        return new BigInteger(digits).mod(BigInteger.valueOf(97)).equals(BigInteger.ONE);
    }

    public static Predicate<String> matches(String pattern) {
        return Pattern.compile(pattern).asMatchPredicate();
    }

    private static Predicate<String> finds(String pattern) {
        return Pattern.compile(pattern).asPredicate();
    }
}
