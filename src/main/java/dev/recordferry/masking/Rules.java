package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;

import dev.recordferry.api.MaskRule;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The rules by name, built in and users' own, and how they are fitted to a column. */
final class Rules {
    static final String KEEP = "keep";
    static final String NULL = "null";

    /** To be raised when a built-in rule's results change. */
    private static final int VERSION = 1;

    /** Their results hold the original's letters, so they must see them as they are. */
    private static final Set<String> KEEP_LETTERS = Set.of("digits", "date");

    private static final String VALUE = "value(";
    private static final Masker ERASE = new Masker(ValueMask.ofText(value -> null), Masker.Distinct.NO);
    private static final Map<String, BiFunction<Form, Keys, Masker>> KEYED = Map.ofEntries(
            Map.entry("email", WordRules::email),
            Map.entry("name", WordRules::name),
            Map.entry("first_name", WordRules::firstName),
            Map.entry("last_name", WordRules::lastName),
            Map.entry("phone", WordRules::phone),
            Map.entry("address", WordRules::address),
            Map.entry("text", WordRules::text),
            Map.entry("ip", IdentifierRules::ip),
            Map.entry("uuid", IdentifierRules::uuid),
            Map.entry("hash", IdentifierRules::hash),
            Map.entry("digits", NumberRules::digits),
            Map.entry("number", NumberRules::number),
            Map.entry("date", DateRule::of));

    private final String secret;
    private final Map<List<Object>, Masker> made = new HashMap<>();
    private @Nullable Keys keys;
    private @Nullable Map<String, MaskRule> added;

    Rules(String secret) {
        this(secret, Locale.ENGLISH);
    }

    Rules(String secret, Locale locale) {
        this.secret = secret;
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
        String whole = byPath.size() == 1 ? byPath.get("") : null;
        if (NULL.equals(whole)) {
            if (!column.nullable()) {
                throw new Unsuited("the column is NOT NULL");
            }
            return ERASE;
        }
        if (whole == null && !form.json()) {
            throw new Unsuited(
                    "a path needs a JSON column, and this is " + column.type().sql());
        }
        if (column.type().array() && form.kind() == DataType.Kind.OTHER) {
            throw form.unsuited();
        }
        Masker masker = form.json() && (whole == null || !whole.startsWith(VALUE))
                ? forJson(byPath, form)
                : forValue(requireNonNull(whole), form);
        ValueMask mask = own.text()
                ? comparedAs(masker.mask(), own, form.ignoresCase() && !KEEP_LETTERS.contains(whole))
                : masker.mask();
        return masker.with(column.type().array() ? new ArrayMask(mask) : mask);
    }

    /** Texts that the engine takes for equal get equal masks, and padding is put back. */
    private static ValueMask comparedAs(ValueMask mask, Form own, boolean foldCase) {
        boolean padded = own.kind() == DataType.Kind.PADDED_TEXT;
        if (!padded && !foldCase) {
            return mask;
        }
        return ValueMask.ofText(value -> {
            String bare = padded ? StringUtils.stripEnd(value, " ") : value;
            String masked = requireNonNull(mask.apply(foldCase ? bare.toLowerCase(Locale.ROOT) : bare));
            return padded && own.type().size() != null
                    ? masked + " ".repeat(Math.max(0, own.size() - own.length(masked)))
                    : masked;
        });
    }

    private Masker forJson(SortedMap<String, String> byPath, Form form) {
        List<JsonMask.Place> places = new ArrayList<>();
        StringBuilder basis = new StringBuilder();
        byPath.forEach((path, rule) -> {
            List<String> steps = List.of(StringUtils.split(path, '/'));
            if (rule.equals(KEEP)) {
                places.add(new JsonMask.Place(steps, null, null, false));
                return;
            }
            Masker strings = forValue(rule, form.unlimited(DataType.Kind.TEXT));
            places.add(new JsonMask.Place(steps, strings.mask(), forJsonNumbers(rule, form), rule.equals(NULL)));
            basis.append(strings.basis());
        });
        return new Masker(new JsonMask(places), Masker.Distinct.NO, basis.toString());
    }

    private @Nullable ValueMask forJsonNumbers(String rule, Form form) {
        try {
            return forValue(rule, form.unlimited(DataType.Kind.DECIMAL)).mask();
        } catch (Unsuited maskedAsStrings) {
            return null;
        }
    }

    /** The mask of a single value. Throws {@link Unsuited} if there is no such rule, or none for this form. */
    Masker forValue(String rule, Form form) {
        if (rule.equals(NULL)) {
            return ERASE;
        }
        if (rule.startsWith(VALUE)) {
            String constant = Spelling.of(rule.substring(VALUE.length(), rule.length() - 1), form);
            return new Masker(ValueMask.ofText(value -> constant), Masker.Distinct.NO);
        }
        return made.computeIfAbsent(List.of(rule, form), absent -> {
            BiFunction<Form, Keys, Masker> builtIn = KEYED.get(rule);
            Masker masker = builtIn == null ? usersOwn(rule, form) : builtIn.apply(form, keys());
            return new Masker(
                    masker.mask(),
                    masker.distinct(),
                    List.of(
                                    VERSION,
                                    masker.basis(),
                                    keys().fingerprint(),
                                    form.text() ? "text" : form.kind(),
                                    form.size(),
                                    form.ignoresCase())
                            .toString());
        });
    }

    private Masker usersOwn(String name, Form form) {
        MaskRule rule = added().get(name);
        if (rule == null) {
            Set<String> names = new TreeSet<>(KEYED.keySet());
            names.addAll(added().keySet());
            throw new Unsuited(
                    "there is no such rule. There are " + String.join(", ", names) + ", null, value(x) and keep");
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
