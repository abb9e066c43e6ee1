package dev.recordferry.config.syntax;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.apache.commons.lang3.StringUtils.toRootLowerCase;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** All of the user's assignments, grouped into sections. */
public final class Assignments {
    /** The words that may follow {@code recordferry.} in a key. */
    public static final List<String> KINDS = List.of(
            "databases", "storages", "exporters", "importers", "followers", "backfills", "http", "cluster", "notify");

    /** There is one of each, so it has no name. */
    private static final Set<String> SINGLE = Set.of("http", "cluster", "notify");

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1,64}");
    private static final Pattern REFERENCE = Pattern.compile("\\{\\{\\s*+([^{}:\\s]++)");
    private static final Pattern DOTTED_WORDS = Pattern.compile("[A-Za-z]++(?:\\.[\\w*-]++)++");
    private static final Pattern GLUED_SECRET =
            Pattern.compile("(?is)(\\.(?:password|secretKey|accessKey|maskSecret|encryptionKey|token))[^.].*|:.*");
    private static final int LONGEST_SHOWN = 200;

    private final SettingsErrors errors;
    private final Map<String, List<Assignment>> byKey;
    private final Map<List<String>, Section> sections = new LinkedHashMap<>();

    public Assignments(List<Assignment> all, SettingsErrors errors) {
        this.errors = errors;
        this.byKey = all.stream().collect(groupingBy(assignment -> toRootLowerCase(assignment.key())));
        Set<String> referredTo = all.stream()
                .flatMap(assignment -> REFERENCE.matcher(assignment.text()).results())
                .map(reference -> toRootLowerCase(reference.group(1)))
                .collect(toSet());
        for (Assignment assignment : all) {
            if (Assignment.hasPrefix(assignment.key())) {
                addToSection(assignment);
            } else if (!referredTo.contains(toRootLowerCase(assignment.key()))) {
                rejectUnprefixed(assignment);
            }
        }
    }

    /** Whether a key would be a setting if it had the prefix. */
    public static boolean lacksPrefix(String key) {
        return KINDS.contains(toRootLowerCase(key.split("\\.", 2)[0]));
    }

    public List<Section> sections(String kind) {
        return sections.entrySet().stream()
                .filter(section -> section.getKey().get(0).equals(kind))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** Call it last: a key is unknown if nothing has asked for it. */
    public void reportUnknownKeys() {
        sections.values().forEach(Section::reportUnknownKeys);
    }

    /** Of several assignments to one key, the one that takes effect. */
    Optional<Assignment> effective(List<Assignment> duplicates, ValueSyntax syntax) {
        List<Assignment> overrides =
                duplicates.stream().filter(Assignment::override).toList();
        List<Assignment> strongest = overrides.isEmpty() ? duplicates : overrides;
        for (Assignment other : strongest) {
            Assignment first = strongest.get(0);
            if (!syntax.same(first, other)) {
                String where = first.inFile() ? " on " + Assignment.lineName(first.line(), first.maskFile()) : "";
                if (first.maskFile() == null && other.maskFile() != null) {
                    where += " of the settings";
                }
                errors.add(other, "This key already has another value" + where + ". Remove one of the two.");
            }
        }
        return strongest.stream().findFirst();
    }

    void unknown(Assignment assignment, String remedy) {
        // If the = was forgotten, the key contains the beginning of a password or a URL.
        String key = shorten(GLUED_SECRET.matcher(assignment.key()).replaceFirst("$1..."));
        errors.add(assignment.line(), assignment.place() + key + ": Unknown key. " + remedy);
    }

    public static String nearest(String word, Collection<String> known) {
        String wanted = toRootLowerCase(shorten(word));
        return known.stream()
                .min(Comparator.comparing((String candidate) ->
                                !toRootLowerCase(candidate).contains(wanted)
                                        && !wanted.contains(toRootLowerCase(candidate)))
                        .thenComparing(candidate -> LevenshteinDistance.getDefaultInstance()
                                .apply(wanted, toRootLowerCase(shorten(candidate)))))
                .orElseThrow();
    }

    Optional<Assignment> find(String key) {
        List<Assignment> alike = byKey.getOrDefault(toRootLowerCase(key), List.of());
        List<Assignment> exact = new ArrayList<>(alike);
        exact.removeIf(assignment -> !assignment.key().equals(key));
        return effective(exact.isEmpty() ? alike : exact, ValueSyntax.PLAIN);
    }

    private void addToSection(Assignment assignment) {
        String[] parts = assignment.key().split("\\.", 4);
        String kind = toRootLowerCase(parts[1]);
        if (!KINDS.contains(kind)) {
            String nearest = nearest(kind, KINDS);
            String prefix = Assignment.PREFIX + nearest + (SINGLE.contains(nearest) ? "" : ".NAME");
            unknown(assignment, "Did you mean it to begin " + prefix + "?");
        } else if (SINGLE.contains(kind)) {
            section(kind, "").add(String.join(".", List.of(parts).subList(2, parts.length)), assignment);
        } else if (kind.equals("backfills") && parts.length == 3) {
            section(kind, "").add(parts[2], assignment);
        } else if (parts.length < 4) {
            unknown(assignment, "Write it as " + Assignment.PREFIX + kind + ".NAME.SETTING, with a name you choose.");
        } else if (!NAME.matcher(parts[2]).matches()) {
            unknown(assignment, "The name after " + kind + " takes 1 to 64 letters (a to z), digits, - and _.");
        } else {
            // A backfill is named by its file, whose letter case does not matter.
            section(kind, kind.equals("backfills") ? toRootLowerCase(parts[2]) : parts[2])
                    .add(parts[3], assignment);
        }
    }

    /** @param name empty for the keys that apply to all sections of a kind */
    private Section section(String kind, String name) {
        return sections.computeIfAbsent(List.of(kind, name), unused -> new Section(kind, name, this, errors));
    }

    private void rejectUnprefixed(Assignment assignment) {
        String remedy = "Settings begin with " + Assignment.PREFIX
                + " and any other key must be used as a {{placeholder}}. Correct it or remove it.";
        if (lacksPrefix(assignment.key())) {
            unknown(assignment, "Put " + Assignment.PREFIX + " before it.");
        } else if (!assignment.inFile()
                || (DOTTED_WORDS.matcher(assignment.key()).matches()
                        && !assignment.text().isEmpty())) {
            unknown(assignment, remedy);
        } else {
            // It may be a secret that slipped onto a line of its own.
            errors.add(assignment.line(), assignment.place() + "Unknown key. " + remedy);
        }
    }

    private static String shorten(String text) {
        return text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text;
    }
}
