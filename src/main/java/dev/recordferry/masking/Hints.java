package dev.recordferry.masking;

import dev.recordferry.model.Column;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Guesses from names and values what is personal or secret. A guess is a list of rules, the most fitting first. */
final class Hints {
    private record Hint(Pattern pattern, List<String> rules) {
        static Hint name(String words, String... rules) {
            return new Hint(
                    Pattern.compile("(?:^|_)(?:" + words.replace("_", "_?") + ")(?:e?s)?(?:_|$)"), List.of(rules));
        }

        static Hint value(String pattern, String... rules) {
            return new Hint(Pattern.compile(pattern), List.of(rules));
        }
    }

    private static final Hint BIRTH =
            Hint.name("birth|[a-z]*birth_(?:date|day|year)|date_of_birth|dob|born", "date", "number");
    private static final Hint OFFICIAL = Hint.name(
            "ssn|national_id|tax_id|tax_number|iban"
                    + "|(?:social_security|national_insurance|passport|drivers?_licen[cs]e|bank_account|credit_card)(?:_number|_no)?"
                    + "|account_number|routing_number|card_number|card_no|cc_number|cvv|cvc",
            "digits");
    private static final List<Hint> NAMES = List.of(
            Hint.name(
                    "[a-z]*password[a-z]*|passwd|pwd|pw_hash|pass_phrase|pass_hash|[a-z]*secret|[a-z]*token(?:_hash)?"
                            + "|(?:api|private|access|secret|encryption|signing)_key"
                            + "|credential|salt|otp|totp|pin",
                    "hash"),
            Hint.name("[a-z]*e_mail(?:_address)?|mail", "email"),
            Hint.name("ip|ip_addr|ip_address|ipv|remote_addr", "ip"),
            Hint.name(
                    "(?:tele|cell|mobile|home|work|office|contact|customer|user)?phone(?:_number|_no)?|mobile|fax|tel|msisdn",
                    "phone",
                    "digits"),
            Hint.name("[a-z]*first_name|given_name|middle_name|fore_name|fname", "first_name"),
            Hint.name("[a-z]*last_name|sur_name|family_name|maiden_name|lname", "last_name"),
            Hint.name("user_name|nick_name", "hash"),
            Hint.name(
                    "(?:full|real|legal|display|contact|customer|person|patient|employee|holder|recipient|billing|shipping)_name|card_holder",
                    "name"),
            Hint.name("zip|zip_code|post_code|postal_code", "digits"),
            Hint.name("[a-z]*address|address_line|addr|street", "address"),
            Hint.name("salary|salarie|wage|income", "number"),
            BIRTH,
            OFFICIAL);
    private static final Hint PEOPLE = Hint.name(
            "user|customer|client|person|people|account|employee|staff|contact|member|patient|student|author|profile|subscriber|guest");

    /** Ends the name of a number that is a fact about a personal value, and not that value. */
    private static final Pattern ABOUT = Pattern.compile("_(?:id|count|at)$");

    /** Ends the name of such a fact in any type. A text called {@code email_id} is often the address itself. */
    private static final Pattern LABEL = Pattern.compile("_(?:type|kind|status|verified|confirmed|enabled)$");

    /** Ends the name of a table that sorts people, and holds none. */
    private static final Pattern SORTS =
            Pattern.compile("(?:role|type|kind|group|tier|segment|permission|status|categor(?:y|ie))(?:e?s)?$");

    private static final List<Hint> VALUES = List.of(
            Hint.value("^[^\\s@]{1,64}@[\\w.-]+\\.\\p{Alpha}{2,}$", "email"),
            Hint.value("^(?:\\d{1,3}\\.){3}\\d{1,3}$|^(?=.*::|(?:.*:){7})[\\p{XDigit}:]{3,39}$", "ip"),
            Hint.value("^\\+\\d[\\d ().-]{6,20}$|^\\(?\\d{3}\\)?[ .-]\\d{3}[ .-]\\d{4}$", "phone", "digits"),
            Hint.value(
                    "^\\d{3}-\\d\\d-\\d{4}$|^(?:\\d{4}[ -]?){3}\\d{3,4}$|^[A-Z]{2}\\d\\d(?: ?[A-Z\\d]{4}){3,7} ?[A-Z\\d]{0,3}$",
                    "digits"),
            Hint.value("^\\$(?:2[aby]|argon2\\w*|scrypt)\\$|^eyJ[\\w-]+\\.[\\w-]+\\.", "hash"),
            Hint.value("\\w@[\\w-]+\\.\\p{Alpha}{2}", "text"));
    private static final int LOOKED_AT = 2000;

    private Hints() {}

    /** Empty if the column's name says nothing. A bare {@code name} counts in a table of people. */
    static List<String> of(Table table, Column column) {
        String name = words(column.name());
        if (LABEL.matcher(name).find()) {
            return List.of();
        }
        List<Hint> possible = switch (column.type().kind()) {
            case BOOLEAN, ENUM, TIME -> List.of();
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> List.of(BIRTH);
            case INTEGER, UUID ->
                Spelling.flag(column.type()) ? List.of() : ABOUT.matcher(name).find() ? List.of(OFFICIAL) : NAMES;
            default -> NAMES;
        };
        String rows = words(table.name().name());
        return name.equals("name")
                        && PEOPLE.pattern().matcher(rows).find()
                        && !SORTS.matcher(rows).find()
                ? List.of("name")
                : first(possible, name);
    }

    static List<String> ofKey(String jsonKey) {
        return first(NAMES, words(jsonKey));
    }

    static List<String> ofValue(String value) {
        return first(VALUES, StringUtils.left(value, LOOKED_AT).strip());
    }

    private static List<String> first(List<Hint> hints, String text) {
        return hints.stream()
                .filter(hint -> hint.pattern().matcher(text).find())
                .findFirst()
                .map(Hint::rules)
                .orElse(List.of());
    }

    /** {@code homePhone2} as {@code home_phone}. */
    private static String words(String name) {
        return String.join(
                        "_",
                        StringUtils.split(String.join(" ", StringUtils.splitByCharacterTypeCamelCase(name))
                                .replaceAll("\\P{L}", " ")))
                .toLowerCase(Locale.ROOT);
    }
}
