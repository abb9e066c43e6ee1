package dev.recordferry.masking;

import dev.recordferry.api.MaskRule;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rules by name, built in and users' own, and how they are fitted to a column. */
final class Rules {
    static final String KEEP = "keep";
    static final String NULL = "null";
    static final String BLANK = "blank";
    static final String VALUE = "value(";

    private static final String PART = "part(";

    /** To be raised when a built-in rule's results change. */
    private static final int VERSION = 1;

    /** Their results hold the original's letters or their case, so they must see them as they are. */
    private static final Set<String> KEEP_CASE = Set.of("digits", "date", "characters", "coordinate");

    /** These names were free in the first release, so a user's rule that has one goes first. */
    private static final Set<String> YIELD_TO_PLUGINS =
            Set.of("username", "url", "company", "city", "coordinate", "characters", BLANK);

    private final Map<String, BiFunction<Form, Keys, Masker>> builtIn = Map.ofEntries(
            Map.entry("email", WordRules::email),
            Map.entry("username", WordRules::username),
            Map.entry("url", WordRules::url),
            Map.entry("phone", WordRules::phone),
            Map.entry("name", localized(LocaleRules::name)),
            Map.entry("first_name", localized(LocaleRules::firstName)),
            Map.entry("last_name", localized(LocaleRules::lastName)),
            Map.entry("address", localized(LocaleRules::address)),
            Map.entry("city", localized(LocaleRules::city)),
            Map.entry("company", localized(LocaleRules::company)),
            Map.entry("text", localized(LocaleRules::text)),
            Map.entry("ip", IdentifierRules::ip),
            Map.entry("uuid", IdentifierRules::uuid),
            Map.entry("hash", IdentifierRules::hash),
            Map.entry("digits", NumberRules::digits),
            Map.entry("characters", CharactersRule::of),
            Map.entry("number", NumberRules::number),
            Map.entry("coordinate", CoordinateRule::of),
            Map.entry("date", DateRule::of),
            Map.entry(BLANK, (form, unused) -> BlankRule.of(form)));

    private final String secret;
    private final Locale locale;

    /** Some masks make others while rows are masked, on any thread. */
    private final Map<List<Object>, Masker> made = new ConcurrentHashMap<>();

    private @Nullable Keys keys;
    private @Nullable Masker forKeys;
    private @Nullable Map<String, MaskRule> added;

    Rules(String secret) {
        this(secret, Locale.ENGLISH);
    }

    Rules(String secret, Locale locale) {
        this.secret = secret;
        this.locale = locale;
    }

    Keys keys() {
        if (keys == null) {
            keys = new Keys(secret);
        }
        return keys;
    }

    /**
     * The mask of a column.
     *
     * @param byPath its rules, of which at least one masks
     * @param own what the column's values are
     * @param form what the results must fit, which a foreign key may make narrower
     * @throws Unsuited if they cannot mask it
     */
    Masker forColumn(SortedMap<String, String> byPath, Column column, Form own, Form form) {
        return new PathRules(this).of(byPath, column, own, form);
    }

    /** The mask of a single value. Throws {@link Unsuited} if there is no such rule, or none for this form. */
    Masker forValue(String rule, Form form) {
        if (rule.equals(NULL)) {
            return Masker.constant(null);
        }
        if (rule.startsWith(VALUE)) {
            return Masker.constant(Spelling.of(rule.substring(VALUE.length(), rule.length() - 1), form));
        }
        List<Object> key = List.of(rule, form);
        Masker masker = made.get(key);
        if (masker == null) {
            masker = fingerprinted(rule.startsWith(PART) ? PartRule.of(rule, form, this) : named(rule, form), form);
            made.put(key, masker);
        }
        return masker;
    }

    /** Like {@link #forValue}, and texts that the engine takes for equal get equal masks. */
    Masker forText(String rule, Form form) {
        Masker masker = forValue(rule, form);
        return !form.ignoresCase() || rule.startsWith(PART) || (KEEP_CASE.contains(rule) && plugin(rule) == null)
                ? masker
                : masker.with(ValueMask.ofText(value -> masker.mask().apply(value.toLowerCase(Locale.ROOT))));
    }

    /** The mask of an object's keys. They may be user names, so they are masked like those, and stay distinct. */
    Masker forKeys() {
        if (forKeys == null) {
            Form text = new Form(DataType.of("text", DataType.Kind.TEXT), "", List.of(), false);
            forKeys = fingerprinted(WordRules.username(text, keys()), text);
        }
        return forKeys;
    }

    /** The user's rule that this name means, if it means one. */
    @Nullable
    MaskRule plugin(String name) {
        return builtIn.containsKey(name) && !YIELD_TO_PLUGINS.contains(name) ? null : added().get(name);
    }

    private BiFunction<Form, Keys, Masker> localized(Function<LocaleRules, Masker> rule) {
        return (form, hasher) -> rule.apply(new LocaleRules(form, hasher, locale));
    }

    private Masker fingerprinted(Masker masker, Form form) {
        List<Object> basis = List.of(
                VERSION,
                masker.basis(),
                keys().fingerprint(),
                form.text() ? "text" : form.kind(),
                form.size(),
                form.ignoresCase());
        return new Masker(masker.mask(), masker.distinct(), basis.toString());
    }

    private Masker named(String name, Form form) {
        MaskRule rule = plugin(name);
        if (rule == null && builtIn.containsKey(name)) {
            return builtIn.get(name).apply(form, keys());
        }
        if (rule == null) {
            Set<String> names = new TreeSet<>(builtIn.keySet());
            names.addAll(added().keySet());
            throw new Unsuited("there is no such rule. There are " + String.join(", ", names)
                    + ", part(regex, rule), null, value(x) and keep");
        }
        if (!rule.suits(form.type())) {
            throw form.unsuited();
        }
        Keys hasher = keys();
        return new Masker(
                ValueMask.ofText(value -> Spelling.of(
                        rule.mask(new MaskRule.Input(
                                value, form.type(), hasher.hash(value).high())),
                        form)),
                Masker.Distinct.byHashIf(rule.unique(form.type())),
                rule.getClass().getName() + " " + rule.version());
    }

    private Map<String, MaskRule> added() {
        if (added == null) {
            Map<String, MaskRule> found = new HashMap<>();
            try {
                for (MaskRule rule : ServiceLoader.load(MaskRule.class)) {
                    if (found.put(rule.name().toLowerCase(Locale.ROOT), rule) != null) {
                        throw new SettingsException(
                                "Two MaskRule classes have the name " + rule.name() + ". Rename one.");
                    }
                }
            } catch (ServiceConfigurationError e) {
                throw new SettingsException(
                        "Cannot load a MaskRule: " + e.getMessage() + ". Check the jars in plugins/.");
            }
            added = found;
        }
        return added;
    }
}
