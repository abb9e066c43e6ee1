package dev.recordferry.masking.classify;

import static dev.recordferry.masking.classify.Guess.Hint.first;

import dev.recordferry.masking.classify.Guess.Hint;
import dev.recordferry.masking.rules.ConstantFormat;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** What the names of columns and tables imply, in English and for the commonest words in some other languages. */
public final class NameHints {

    /** Values that a program compares with its own constants. */
    static final Predicate<String> CODE = ending(
            "[a-z]*type|kind|[a-z]*status|state|locale|lang|language|currency|(?:currency|country|language|lang|status|reason)_code"
                    + "|role|permission|privilege|scope|code_name|category|class|class_name|model|app_label|action|event|verb"
                    + "|method|mode|format|level|severity|priority|visibility|membership|provider|protocol|algorithm|queue"
                    + "|encoding|charset|mime|time_zone|tz|country_id|attribute_code|unit|version|theme|taxonomy|discriminator|verified|confirmed|enabled|approved"
                    + "|(?:service|queue|event|type|role|permission|table|column|field)_name|typ|tipo|estado|statut|etat|stato"
                    + "|sprache|idioma|langue|rolle|rol|waehrung|wahrung|moneda");

    /** The key of a key/value table. */
    static final Predicate<String> SETTING = whole(
            "k|key|var|variable|setting|option|(?:meta|option|setting|config|param|parameter|property|attribute|pref|preference|variable)_(?:key|name)");

    static final Predicate<String> SETTING_VALUE = ending("v|val|value|wert|valor|valeur");
    public static final Predicate<String> IDENTIFIER = ending("id|uuid|guid|ulid|pk|fk|checksum");
    static final Predicate<String> LABEL = ending("name|code|title|label|slug|key|id|country|nom|nombre|bezeichnung");

    static final Predicate<String> EVENT_TIME = ending("at|on|ts|time|timestamp|ms|epoch|until|since")
            .or(anywhere(
                    "created?|creation|updated?|modified|deleted|expir[a-z]*|start|end|due|valid|last|next|applied"));

    public static final Predicate<String> QUANTITY = ending(
                    "id|by|index|idx|order|parent|group|depth|step|port|year|month|day")
            .or(anywhere(
                            "[a-z]*count|counter|num_of|^num(?=_)|total|sum|qty|quantity|amount|price|cost|fee|rate|ratio|percent|percentage"
                                    + "|score|rating|rank|position|ordering|sequence|seq|revision|attempt|retry|retries|size|length|width"
                                    + "|height|byte|duration|interval|timeout|latency|second|minute|hour|limit|threshold|offset|zoom|flag"
                                    + "|stock|anzahl|menge|preis|cantidad|precio|prix|quantite")
                    .and(ending("account").negate()));

    /** Tables whose keys are the secrets themselves. */
    static final Predicate<String> SECRETS_TABLE =
            ending("[a-z]*session|[a-z]*token|ticket|nonce|invite|invitation|reset|credential|secret|api_key|code");

    static final Predicate<String> SETTINGS_TABLE = anywhere("config|configuration|setting");
    /** Ids that identify a person or a device outside the database too. */
    static final Predicate<String> TRACKING_ID = anywhere("gravatar|avatar|device|visitor|e_mail|phone");

    static final Predicate<String> LOOKUP_TABLE =
            ending("role|type|kind|permission|privilege|capabilit(?:y|ie)|status|state|categor(?:y|ie)|language|locale"
                    + "|countr(?:y|ie)|currenc(?:y|ie)|unit|priorit(?:y|ie)|plan|tier|genre|auth_group|scope");

    static final Predicate<String> MIGRATION_TABLE = whole(
            "(?:(?:schema|data|db|django|knex|prisma|sqlx|typeorm|kysely|drizzle|gorp|seaql|diesel_schema|mikro_orm)_)?"
                    + "migration(?:_lock|_version|_history|_model|_log)?|[a-z_]*schema_(?:version|history|info)"
                    + "|database_change_log(?:_lock)?|alembic_version|ar_internal_metadata|ef_migrations_history"
                    + "|sequelize_meta|goose_db_version|doctrine_migration_version|phinxlog|applied_schema_delta");

    static final Predicate<String> PEOPLE = anywhere(
            "user|customer|client|person|people|account|employee|staff|contact|member|patient|student|author|profile"
                    + "|subscriber|guest|owner|recipient|sender|kunde|kunden|benutzer|mitarbeiter|cliente|usuario|utilisateur");

    static final Predicate<String> COMMON =
            CODE.or(LABEL).or(QUANTITY).or(EVENT_TIME).or(PEOPLE).or(SETTING_VALUE);

    private static final Predicate<String> CATEGORY_TABLE = LOOKUP_TABLE.or(ending("group|segment"));

    /** The last word in the name of a number that describes a personal value, such as its id or length. */
    static final Predicate<String> ABOUT = ending("id|count|at|attempt|length|version");

    /** The last word in the name of something that describes a personal value, and is not one. */
    static final Predicate<String> ATTRIBUTE = ending("domain|subject|template|carrier|frequency|polic(?:y|ie)"
            + "|strength|size|scheme|channel|setting|preference|pref|option|config");

    static final Predicate<String> PART = ending(
            "domain|host|local|prefix|suffix|alias|slug|path|from|to|cc|bcc|ext|extension|area(?:_code)?|last|four|digit");
    static final Predicate<String> VERIFIED = ending("verified|confirmed|approved");

    /** A name that asks something about a value, such as {@code is_mobile}. */
    static final Predicate<String> QUESTION =
            whole("(?:is|has|show|hide|send|allow|notify|use|receive|require)(?:[_].+)");

    /** The name of an object whose keys are people, such as {@code read_by} or {@code reviewers}. */
    static final Predicate<String> KEYED_BY_PEOPLE = ending(
                    "(?<!order[_]|sort[_]|group[_]|filter[_])by|(?:by|per)_(?:user|name|login|author|person|member|customer)")
            .or(Pattern.compile(
                            "(?:^|_)(?:people|(?:user|member|author|owner|reviewer|approver|assignee|participant|recipient"
                                    + "|voter|player|attendee|collaborator|follower|friend|employee|student|patient)s)$")
                    .asPredicate());

    /** The name of an object whose keys a program chose, however few documents have each. */
    static final Predicate<String> SETTINGS_OBJECT =
            ending("setting|preference|pref|option|config|configuration|flag|feature|toggle|attribute|attr|spec");

    private static final Predicate<String> NUMBER_OR_ADDRESS = ending("number|no|nr|address|addr");

    static final Hint BIRTH = namedLike("a date of birth", "date", "number")
            .when(anywhere("birth|[a-z]*birth_(?:date|day|year)|dob|bday|born|death|geburt[a-z]*|geboren"
                    + "|geboorte[a-z]*|naissance|nacimiento|nascimento|nascita|urodzenia"));
    private static final Hint OFFICIAL = namedLike("an official or account number", "characters", "digits")
            .when(anywhere("ssn|national_id|tax_id|tax_number|vat_(?:id|number)|iban|(?:social_security"
                    + "|national_insurance|passport|drivers?_licen[cs]e|bank_account|credit_card)(?:_number"
                    + "|_no)?|account_(?:number|no)|routing_number|card_number|card_no|cc_number|cvv|cvc"
                    + "|licen[cs]e_plate|imei|nhs|dni|nif|cpf|bsn|pesel|(?:telegram|facebook|twitter|google"
                    + "|discord|steam|advertising)_(?:user_)?id|codice_fiscale|steuer_(?:id|nummer)"
                    + "|konto_nummer|ausweis[a-z]*"));
    static final Predicate<String> SENSITIVE = anywhere("gender|sex|sexual|religion|ethnicity|race|nationality|marital"
            + "|blood|diagnosis|disability|hiv|geschlecht|sexo|sexe");

    /** The hints that apply to numeric columns too. */
    private static final List<Hint> NUMERIC = List.of(
            namedLike("a secret code", "hash")
                    .when(anywhere("otp|totp|pin|(?:verification|confirmation|recovery|reset|backup)_code")),
            namedLike("an IP address", "ip", "hash").when(anywhere("ip|ip_addr|ip_address|ipv|remote_addr")),
            namedLike("a phone number", "phone", "digits")
                    .when(anywhere("(?:tele|cell|mobile|home|work|office|contact|customer|user)?phone(?:_number"
                            + "|_no)?|mobile|fax|tel|msisdn|pager|telefo+n[a-z]*|handy|movil|celular|portable")),
            namedLike("a postcode", "characters", "digits")
                    .when(anywhere("zip|zip_code|post_code|postal|postal_code|plz|postleitzahl|cep")),
            namedLike("a coordinate", "coordinate", "number")
                    .when(anywhere("lat|lon|lng|latitude?|longitude?|coord|coordinate|breitengrad|laengengrad")),
            namedLike("a map tile", "hash").when(anywhere("tile|geo_hash|quad_key")),
            namedLike("a personal figure", "number")
                    .when(anywhere("salary|salarie|wage|income|balance|age|gehalt|salario|salaire")),
            BIRTH,
            OFFICIAL);

    private static final List<Hint> TEXTUAL = List.of(
            namedLike("a secret", "hash")
                    .when(anywhere("[a-z]*password[a-z]*|pass|passwd|pwd|pw_hash|pass_phrase|pass_hash|[a-z]*secret"
                            + "|[a-z]*token(?:_hash)?|(?:api|private|access|secret|encryption|signing|activation"
                            + "|session|auth|license)_key|session_id|credential|salt|nonce|cookie|passwort|kennwort"
                            + "|contrasena|senha|mot_de_passe|wachtwoord")),
            namedLike("an email address", "email").when(anywhere("[a-z]*e_mail(?:_address)?|mail|correo|courriel")),
            namedLike("a first name", "first_name")
                    .when(anywhere("[a-z]*first_name|given_name|middle_name|fore_name|fname|vorname|prenom|voornaam")),
            namedLike("a last name", "last_name")
                    .when(anywhere("[a-z]*last_name|sur_name|family_name|maiden_name|lname|nachname|apellido"
                            + "|cognome|sobrenome|achternaam")),
            namedLike("a user name", "username")
                    .when(anywhere("user_name|nick_name|nick|nice_name|screen_name|login$|handle|local_part"
                            + "|benutzer_name|usuario|pseudo")),
            namedLike("a person's name", "name")
                    .when(anywhere("(?:full|real|legal|display|contact|customer|person|patient|employee|holder"
                            + "|recipient|billing|shipping|author|sender|owner)_name|card_holder")),
            namedLike("a URL", "url").when(anywhere("url|uri|website|homepage|referr?er")),
            namedLike("an address", "address")
                    .when(anywhere("[a-z]*address|address_line|addr|street|strasse|anschrift|adresse|direccion"
                            + "|calle|indirizzo|endereco")),
            namedLike("a city", "city").when(anywhere("city|town|stadt|ort|wohnort|ville|ciudad|cidade|citta")),
            namedLike("a company", "company").when(anywhere("company|employer|firma|empresa|entreprise|societe")));

    /** Text columns that record who did something, by a user name or by an id. */
    static final Predicate<String> ACTOR =
            ending("by|(?:user|author|owner|creator|sender|recipient|assignee|actor|reviewer|approver)(?:_id)?");

    private NameHints() {}

    /** The rules that a column's name suggests, the best first. Empty if it suggests none. */
    public static List<String> of(Table table, Column column) {
        DataType type = column.type();
        Optional<Guess> guess = of(words(table.name().name()), words(column.name()), type.kind());
        return ConstantFormat.isTinyintBoolean(type)
                ? List.of()
                : guess.map(Guess::rules).orElse(List.of());
    }

    /** For names as {@link #words} returns them. A column called just {@code name} counts in a table of people. */
    public static Optional<Guess> of(String table, String name, DataType.Kind kind) {
        return switch (kind) {
            case BOOLEAN, ENUM, TIME -> Optional.empty();
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> first(List.of(BIRTH), name);
            case INTEGER, DECIMAL, FLOAT ->
                CODE.test(name) ? Optional.empty() : first(ABOUT.test(name) ? List.of(OFFICIAL) : NUMERIC, name);
            case UUID -> first(List.of(ABOUT.test(name) ? OFFICIAL : TEXTUAL.get(0)), name);
            default -> {
                if (name.equals("name") && PEOPLE.test(table) && !CATEGORY_TABLE.test(table)) {
                    yield Optional.of(Guess.of("the name in a table of people", "name", "username"));
                }
                yield first(List.of(namedLike("a sensitive trait", "text").when(SENSITIVE)), name)
                        .or(() -> CODE.test(name)
                                ? Optional.empty()
                                : first(NUMERIC, name).or(() -> first(TEXTUAL, name)));
            }
        };
    }

    /** Whether it names personal data, and not a setting about some. A preference about a sensitive trait reveals that. */
    public static boolean isPersonal(String name) {
        return SENSITIVE.test(name) || (of("", name, DataType.Kind.TEXT).isPresent() && !ATTRIBUTE.test(name));
    }

    /** The kinds of personal data that the name of a text or a number mentions anywhere, the likeliest first. */
    static List<Hint> mentioned(String name, DataType.Kind kind) {
        Stream<Hint> hints = switch (kind) {
            case INTEGER, DECIMAL, FLOAT -> ABOUT.test(name) ? Stream.of(OFFICIAL) : NUMERIC.stream();
            default -> Stream.concat(NUMERIC.stream(), TEXTUAL.stream());
        };
        return hints.filter(hint -> hint.test().test(name)).toList();
    }

    /** Whether a name that mentions this kind ends in it, as {@code work_phone} and {@code phone_number} do. */
    static boolean endsIn(Hint hint, String name) {
        return hint.test().test(name.substring(name.lastIndexOf('_') + 1)) || NUMBER_OR_ADDRESS.test(name);
    }

    /** {@code homeTéléphone2} as {@code home_telephone}. */
    public static String words(String name) {
        String plain = StringUtils.stripAccents(name).replace("ß", "ss");
        String spaced = String.join(" ", StringUtils.splitByCharacterTypeCamelCase(plain));
        String letters = spaced.replaceAll("\\P{L}", " ");
        return String.join("_", StringUtils.split(letters)).toLowerCase(Locale.ROOT);
    }

    private static Guess namedLike(String what, String... rules) {
        return Guess.of("named like " + what, rules);
    }

    private static Predicate<String> anywhere(String words) {
        return find("(?:^|_)", words, "(?:_|$)");
    }

    private static Predicate<String> ending(String words) {
        return find("(?:^|_)", words, "$");
    }

    private static Predicate<String> whole(String words) {
        return find("^", words, "$");
    }

    /** The words may be written without underscores, and be plural. */
    private static Predicate<String> find(String before, String words, String after) {
        return Pattern.compile(before + "(?:" + words.replaceAll("_(?!])", "_?") + ")(?:e?s)?" + after)
                .asPredicate();
    }
}
