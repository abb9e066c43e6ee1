package dev.recordferry.masking.classify;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.model.DataType.Kind;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds the keys of an object that are data by its structure, where {@link KeyNames} finds no word that tells. The entries
 * of a map have values of one shape under keys that vary between documents. The optional fields of a record differ in shape.
 */
public final class SiblingKeys {
    /**
     * What the sampled objects have under one key. An array counts as its elements.
     *
     * @param kind {@code JSON} for objects
     * @param contents the keys of those objects, or else the values
     */
    public record Member(String key, int occurrences, Kind kind, Collection<String> contents) {}

    /** @param shape equal parts for the values that two entries of a map would have */
    private record Sibling(String key, boolean familiar, boolean optional, Kind kind, Set<String> shape) {
        boolean resembles(Sibling other) {
            long common = shape.stream().filter(other.shape::contains).count();
            return kind == other.kind && 2 * common > Math.min(shape.size(), other.shape.size());
        }
    }

    /** A key that a smaller share of the objects have is optional. */
    private static final double STEADY = 0.8;

    /** Limits the work for an object with thousands of keys or values. */
    private static final int COMPARED = 30;

    /** Like {@code moonbeam77}, and unlike {@code oauth2} or {@code p95}. */
    private static final Predicate<String> NUMBERED = ValueFormats.matches("[\\p{L}_-]{4,}\\d\\d");

    private SiblingKeys() {}

    /**
     * The members' keys that are data.
     *
     * @param object its name
     * @param objects how many were sampled
     */
    public static Set<String> data(String object, int objects, List<Member> members) {
        List<Sibling> all = members.stream()
                .map(member -> new Sibling(
                        member.key(),
                        KeyNames.isKnown(member.key()) || NameHints.QUESTION.test(NameHints.words(member.key())),
                        member.occurrences() < STEADY * objects,
                        member.kind(),
                        shape(member)))
                .toList();
        boolean settings = NameHints.SETTINGS_OBJECT.test(NameHints.words(object));
        Set<String> data = new HashSet<>();
        for (Sibling example : Classifier.evenlySpaced(unfamiliar(all), COMPARED)) {
            if ((example.kind == Kind.JSON || !settings) && isMapEntry(example, all)) {
                all.stream()
                        .filter(other -> other.resembles(example)
                                ? other.optional || !other.familiar
                                : other.optional && !other.familiar && other.kind == example.kind)
                        .forEach(other -> data.add(other.key));
            }
        }
        return data;
    }

    /** Numbers and flags resemble each other by chance, so they need more evidence than objects do. */
    private static boolean isMapEntry(Sibling example, List<Sibling> all) {
        List<Sibling> alike = all.stream().filter(example::resembles).toList();
        List<Sibling> entries = unfamiliar(alike);
        boolean numbered = hasLoneNumberedKey(entries);
        boolean varying = 2 * entries.stream().filter(Sibling::optional).count() > entries.size();
        if (entries.size() < 2 || 2 * entries.size() <= alike.size() || !(numbered || varying)) {
            return false;
        }
        boolean several = numbered || entries.size() >= 3;
        boolean fillsObject = 3 * alike.size() >= 2 * all.size()
                && all.stream().allMatch(other -> other.optional || other.resembles(example));
        return example.kind == Kind.JSON ? several || fillsObject : several && fillsObject;
    }

    /** A program numbers a series of keys, such as {@code slot01} and {@code slot02}. */
    private static boolean hasLoneNumberedKey(List<Sibling> entries) {
        return entries.stream().map(Sibling::key).collect(groupingBy(NameHints::words)).values().stream()
                .anyMatch(series -> series.size() == 1 && NUMBERED.test(series.get(0)));
    }

    private static List<Sibling> unfamiliar(List<Sibling> siblings) {
        return siblings.stream().filter(sibling -> !sibling.familiar).toList();
    }

    private static Set<String> shape(Member member) {
        if (member.contents().isEmpty() || (member.kind() != Kind.JSON && member.kind() != Kind.TEXT)) {
            return Set.of("");
        }
        return member.contents().stream()
                .distinct()
                .limit(COMPARED)
                .map(SiblingKeys::pattern)
                .collect(toSet());
    }

    /** A word stands for itself, since the entries of a map draw on one set of words, such as roles. */
    private static String pattern(String text) {
        return ValueFormats.of(text).map(Guess::reason).orElseGet(() -> {
            if (ValueFormats.random(text)) {
                return "a token";
            }
            return StringUtils.containsWhitespace(text) && !ValueFormats.DATE.test(text)
                    ? "some prose"
                    : text.toLowerCase(Locale.ROOT).replaceAll("\\d+", "0");
        });
    }
}
