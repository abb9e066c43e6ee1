package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.recordferry.database.Engine;
import dev.recordferry.database.convert.ArrayText;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Wording;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Compiles a column's rules by path into one mask, down through arrays, composites, hstore, JSON and JSON in text. */
record PathRules(Rules rules) {
    private static final Masker UNCHANGED = new Masker(ValueMask.ofText(value -> value), Masker.Distinct.ONE_TO_ONE);

    /** Of the lines that match one member, a name overrides a glob, and then a masking rule overrides {@code keep}. */
    private static final Comparator<Map.Entry<String, String>> BEST_FIRST = Comparator.comparing(
                    (Map.Entry<String, String> line) -> firstStep(line.getKey()).contains("*"))
            .thenComparing(line -> line.getValue().equals(Rules.KEEP));

    /** See {@link Rules#forColumn}. */
    Masker of(SortedMap<String, String> byPath, Column column, Form own, Form form) {
        String whole = byPath.size() == 1 ? byPath.get("") : null;
        boolean array = column.type().array();
        if (Rules.NULL.equals(whole)) {
            if (!column.nullable()) {
                throw new Unsuited("the column is NOT NULL");
            }
            return Masker.constant(null);
        }
        if (array && Rules.BLANK.equals(whole) && rules.plugin(Rules.BLANK) == null) {
            return Masker.constant("{}");
        }
        Masker masker;
        if (whole != null && takesWhole(whole, form)) {
            masker = own.text() ? rules.forText(whole, form) : rules.forValue(whole, form);
        } else if (form.json()) {
            masker = json(byPath, form, mask -> mask);
        } else if (form.text()) {
            masker = jsonInText(byPath, form);
        } else if (form.hstore()) {
            masker = hstore(array ? withoutElementStep(byPath) : byPath, form);
        } else if (!form.members().isEmpty()) {
            masker = composite(array ? withoutElementStep(byPath) : byPath, form);
        } else {
            throw new Unsuited(
                    "a path needs JSON, text, hstore, a composite or an exported table's row type, and this is "
                            + column.type().sql());
        }
        ValueMask mask = own.kind() == DataType.Kind.PADDED_TEXT ? padded(masker.mask(), own) : masker.mask();
        return masker.with(array ? eachElement(mask, form) : mask);
    }

    static String firstStep(String path) {
        return StringUtils.substringBefore(StringUtils.substring(path, 1), '/');
    }

    /** Whether the rule replaces the value as one piece, rather than each value in it. */
    private boolean takesWhole(String rule, Form form) {
        var plugin = rules.plugin(rule);
        if (!form.nested() || rule.startsWith(Rules.VALUE)) {
            return true;
        }
        return plugin == null ? rule.equals(Rules.BLANK) : !form.json() && plugin.suits(form.type());
    }

    /** PostgreSQL's {@code box} and PostGIS's types have array delimiters of their own. */
    private static ValueMask eachElement(ValueMask element, Form form) {
        boolean colon = form.geometry() && form.has(Engine.Trait.COLON_SEPARATED_GEOMETRY_ARRAYS);
        char delimiter = colon ? ':' : form.base().equals("box") ? ';' : ',';
        return ValueMask.ofText(array -> {
            if (!array.startsWith("{") && !array.startsWith("[")) {
                throw new Unsuited("a value is not an array");
            }
            return ArrayText.map(array, delimiter, element::apply);
        });
    }

    private static ValueMask padded(ValueMask mask, Form own) {
        return ValueMask.ofText(value -> {
            String masked = requireNonNull(mask.apply(StringUtils.stripEnd(value, " ")));
            return own.type().size() == null
                    ? masked
                    : masked + " ".repeat(Math.max(0, own.size() - own.length(masked)));
        });
    }

    private Masker json(SortedMap<String, String> byPath, Form form, UnaryOperator<ValueMask> adjust) {
        List<JsonMask.PathRule> pathRules = new ArrayList<>();
        StringBuilder basis = new StringBuilder();
        byPath.forEach((path, rule) -> {
            List<String> steps = List.of(StringUtils.split(path, '/'));
            if (rule.equals(Rules.KEEP)) {
                pathRules.add(new JsonMask.PathRule(steps, null, null, false));
                return;
            }
            Masker strings = rules.forValue(rule, form.unlimited(DataType.Kind.TEXT));
            boolean erases = rule.equals(Rules.NULL);
            pathRules.add(new JsonMask.PathRule(steps, adjust.apply(strings.mask()), jsonNumbers(rule, form), erases));
            basis.append(strings.basis())
                    .append(erases ? "" : "keys" + rules.forKeys().basis());
        });
        return new Masker(new JsonMask(pathRules, rules.forKeys().mask()), Masker.Distinct.NO, basis.toString());
    }

    private @Nullable ValueMask jsonNumbers(String rule, Form form) {
        try {
            return rules.forValue(rule, form.unlimited(DataType.Kind.DECIMAL)).mask();
        } catch (Unsuited maskedAsStrings) {
            return null;
        }
    }

    /**
     * If a masked document is too long for its column, its masked strings are cut to their old lengths; failing that,
     * it is emptied.
     */
    private Masker jsonInText(SortedMap<String, String> byPath, Form form) {
        String rule = byPath.getOrDefault("", Rules.KEEP);
        Masker otherwise = rules.forText(rule.equals(Rules.KEEP) || rule.equals(Rules.NULL) ? "text" : rule, form);
        Masker documents = json(byPath, form, mask -> mask);
        JsonMask full = (JsonMask) documents.mask();
        ValueMask cut = json(
                        byPath,
                        form,
                        mask -> ValueMask.ofText(value -> StringUtils.left(mask.apply(value), value.length())))
                .mask();
        ValueMask mask = ValueMask.ofText(value -> {
            String masked = value.equals("null") ? value : full.applyIfDocument(value);
            if (masked == null) {
                return otherwise.mask().apply(value);
            }
            if (!form.fits(masked)) {
                masked = requireNonNull(cut.apply(value));
            }
            return form.fits(masked) ? masked : value.strip().startsWith("[") ? "[]" : "{}";
        });
        return new Masker(mask, Masker.Distinct.NO, documents.basis() + otherwise.basis());
    }

    private Masker hstore(SortedMap<String, String> byPath, Form form) {
        Form text = form.unlimited(DataType.Kind.TEXT);
        Form.Member value = new Form.Member(Column.of("value", text.type()), text, true);
        Map<SortedMap<String, String>, Masker> compiled = new ConcurrentHashMap<>();
        Masker keys = rules.forKeys();
        boolean masksKeys = !byPath.getOrDefault("", Rules.KEEP).equals(Rules.KEEP);
        String basis = byPath.keySet().stream()
                .map(path -> member(below(byPath, firstStep(path)), value).basis())
                .collect(joining("", keys.basis(), ""));
        return new Masker(
                new HstoreMask(key -> new HstoreMask.Pair(
                        masksKeys && !named(byPath, key)
                                ? requireNonNull(keys.mask().apply(key))
                                : key,
                        compiled.computeIfAbsent(below(byPath, key), lines -> member(lines, value))
                                .mask())),
                Masker.Distinct.NO,
                basis);
    }

    /** A member that no line names, and whose type the column's rule does not support, becomes blank. */
    private Masker composite(SortedMap<String, String> byPath, Form form) {
        List<String> names =
                form.members().stream().map(member -> member.column().name()).toList();
        byPath.forEach((path, rule) -> {
            String step = firstStep(path);
            if (!path.isEmpty()
                    && !step.endsWith("*")
                    && names.stream().noneMatch(name -> PathProgress.matches(step, name))) {
                throw new Unsuited(
                        "the type " + form.sql() + " has no member " + step + ", only " + Wording.list(names));
            }
            if (!rule.equals(Rules.KEEP) && rules.plugin(rule) == null) {
                // Throws for a misspelt rule, which would otherwise be treated as supporting no member.
                rules.forValue(rule, form.unlimited(DataType.Kind.TEXT));
            }
        });
        List<ValueMask> masks = new ArrayList<>();
        StringBuilder basis = new StringBuilder();
        for (Form.Member member : form.members()) {
            String name = member.column().name();
            Masker masker;
            try {
                masker = member(below(byPath, name), member);
            } catch (Unsuited unsuited) {
                if (named(byPath, name)) {
                    throw new Unsuited("in its member " + name + ", " + unsuited.why());
                }
                masker = BlankRule.of(member);
            }
            masks.add(masker.mask());
            basis.append(List.of(name, member.column().type(), masker.basis()));
        }
        return new Masker(new CompositeMask(masks), Masker.Distinct.NO, basis.toString());
    }

    /** A member may be NULL even if it is the copy of a NOT NULL column, unless its domain forbids that. */
    private Masker member(SortedMap<String, String> byPath, Form.Member member) {
        if (byPath.values().stream().allMatch(Rules.KEEP::equals)) {
            return UNCHANGED;
        }
        if (!member.nullable() && byPath.equals(Map.of("", Rules.NULL))) {
            throw new Unsuited("its domain is NOT NULL");
        }
        return of(byPath, Column.of(member.column().name(), member.column().type()), member.form(), member.form());
    }

    /** The rules of one member, by the rest of their paths. */
    private static SortedMap<String, String> below(SortedMap<String, String> byPath, String name) {
        SortedMap<String, String> below = new TreeMap<>();
        byPath.entrySet().stream()
                .filter(line -> !line.getKey().isEmpty() && PathProgress.matches(firstStep(line.getKey()), name))
                .sorted(BEST_FIRST)
                .forEach(line -> below.putIfAbsent(
                        line.getKey().substring(1 + firstStep(line.getKey()).length()), line.getValue()));
        if (byPath.containsKey("")) {
            below.putIfAbsent("", byPath.get(""));
        }
        return below;
    }

    private static boolean named(SortedMap<String, String> byPath, String name) {
        return byPath.keySet().stream().anyMatch(path -> PathProgress.names(firstStep(path), name));
    }

    /** A path passes through an array with a star, or without a step. */
    private static SortedMap<String, String> withoutElementStep(SortedMap<String, String> byPath) {
        SortedMap<String, String> shorter = new TreeMap<>();
        byPath.forEach((path, rule) -> shorter.merge(
                path.startsWith("/*/") ? path.substring(2) : path,
                rule,
                (first, second) -> first.equals(Rules.KEEP) ? second : first));
        return shorter;
    }
}
