package dev.recordferry.masking.suggest;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.recordferry.masking.classify.KeyNames;
import dev.recordferry.masking.classify.NameHints;
import dev.recordferry.masking.classify.ValueFormats;
import dev.recordferry.masking.policy.ColumnDecisions;
import dev.recordferry.masking.policy.SourceProbe;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Finds undeclared references: columns that contain another column's values, entirely or as a substring. */
final class UndeclaredReferences {
    private static final int ORIGINS_PER_VALUE = 4;
    private static final int LOOKUPS_PER_COLUMN = 4;
    private static final int LOOKUPS_PER_KEY = 400;

    /** A copy always ranks after its origin, so no two columns follow each other. */
    private final Map<ColumnSample, Integer> ranks = new HashMap<>();

    /** By the hash of a value that is searched for. */
    private final Map<Long, List<ColumnSample>> origins = new HashMap<>();

    /** Keys, by the name that a reference to them would have. */
    private final Map<String, ColumnSample> keys = new HashMap<>();

    /** The keys in large tables, in which only some values of each column were looked up. */
    private final Set<ColumnSample> lookedUp = new HashSet<>();

    /** @param large the tables that are larger than their sample, in which values are looked up at the source */
    UndeclaredReferences(List<ColumnSample> all, ColumnDecisions decisions, Predicate<Table> large, SourceProbe probe) {
        List<ColumnSample> ranked = all.stream()
                .sorted(Comparator.comparing((ColumnSample one) -> !one.path.isEmpty())
                        .thenComparing(one -> decisions.masks(one.name).isEmpty())
                        .thenComparing(one -> !one.unique)
                        .thenComparing(one -> !one.guess.personal())
                        .thenComparing(one -> decisions.lineage(one.name).size()))
                .toList();
        all.stream()
                .flatMap(UndeclaredReferences::sought)
                .forEach(value -> origins.putIfAbsent(ColumnSample.hash(value), new ArrayList<>(0)));
        for (ColumnSample origin : ranked) {
            ranks.put(origin, ranks.size());
            Arrays.stream(origin.hashes).forEach(hash -> addOrigin(hash, origin));
            Table table = decisions.table(origin.name);
            if (origin.unique) {
                String column = NameHints.words(origin.name.column());
                String plural = NameHints.words(table.name().name());
                String row = plural.replaceFirst("ies$", "y").replaceFirst("s$", "");
                keys.putIfAbsent(column.endsWith("_id") ? column : row + "_" + column, origin);
                if (origin.hashes.length > 0 && large.test(table)) {
                    lookedUp.add(origin);
                    probe.occurring(table, origin.name.column(), likelyValues(origin, all))
                            .forEach(value -> addOrigin(ColumnSample.hash(value), origin));
                }
            }
        }
    }

    /** The column whose rule this one should share, so that joins still match and copies reveal no masked value. */
    Optional<ColumnSample> origin(ColumnSample copy) {
        return copy.examples.isEmpty()
                ? byName(copy)
                : best(copy, copy.examples, (origin, hits) -> follows(copy, origin, hits));
    }

    private boolean follows(ColumnSample copy, ColumnSample origin, long hits) {
        int tried = Math.min(copy.examples.size(), lookedUp.contains(origin) ? LOOKUPS_PER_COLUMN : Integer.MAX_VALUE);
        if (origin.guess.keeps()) {
            return !copy.guess.personal()
                    && (hits >= tried || (hits >= 3 && copy.examples.stream().allMatch(ValueFormats::random)));
        }
        if (copy.guess.keeps() && copy.guess.firm()) {
            // A role may have the same name as a user.
            return hits >= 3 && 2 * hits > tried;
        }
        return origin.unique ? 2 * hits > tried : !copy.guess.personal() && 5 * hits >= 4L * tried;
    }

    /** The masked column whose values are the varying part of this one's. */
    Optional<ColumnSample> originOfPart(ColumnSample copy) {
        return best(copy, copy.parts(), (origin, hits) -> hits >= 3 && !origin.guess.keeps());
    }

    /** Whether values that seemed harmless contain personal values as words. */
    boolean mentionsPeople(ColumnSample copy) {
        long hits = copy.examples.stream()
                .filter(value -> words(value).anyMatch(word -> isPersonal(word) && !KeyNames.isKnown(word)))
                .count();
        // One role that is spelled like a user may be chance, and two ids such as user:ann are not.
        boolean compound = copy.examples.stream().noneMatch(this::isPersonal);
        return copy.guess.firm()
                ? hits >= (compound ? 2 : 3) && 2 * hits >= copy.examples.size()
                : hits > 0 && 4 * hits >= copy.examples.size();
    }

    /** The path, ending in a slash, of the object in which a key on this path is a value of a masked column. */
    Optional<String> parentOfDataKey(ColumnSample member) {
        return steps(member)
                .filter(step -> originsOf(step).anyMatch(origin -> !origin.guess.keeps()) && !KeyNames.isKnown(step))
                .findFirst()
                .map(step -> StringUtils.substringBefore(member.path + "/", "/" + step + "/") + "/");
    }

    private boolean isPersonal(String value) {
        return originsOf(value).anyMatch(ColumnSample::personal);
    }

    /** Small numbers and empty columns prove nothing, so {@code author_user_id} is taken to refer to {@code users.id}. */
    private Optional<ColumnSample> byName(ColumnSample copy) {
        String name = NameHints.words(copy.name.column() + copy.path);
        for (; name.contains("_"); name = StringUtils.substringAfter(name, '_')) {
            ColumnSample key = keys.get(name);
            if (key != null
                    && precedes(key, copy)
                    && !(key.guess.keeps() && (copy.guess.personal() || key.empty || !copy.empty))) {
                return Optional.of(key);
            }
        }
        return Optional.empty();
    }

    private Optional<ColumnSample> best(ColumnSample copy, List<String> values, BiPredicate<ColumnSample, Long> fits) {
        Map<ColumnSample, Long> hits =
                values.stream().flatMap(this::originsOf).collect(groupingBy(origin -> origin, counting()));
        return hits.keySet().stream()
                .filter(origin -> precedes(origin, copy) && fits.test(origin, hits.get(origin)))
                .min(Comparator.comparing(ranks::get));
    }

    private boolean precedes(ColumnSample origin, ColumnSample copy) {
        return ranks.getOrDefault(origin, 0) < ranks.getOrDefault(copy, 0);
    }

    private Stream<ColumnSample> originsOf(String value) {
        return origins.getOrDefault(ColumnSample.hash(value), List.of()).stream();
    }

    private void addOrigin(long hash, ColumnSample origin) {
        List<ColumnSample> known = origins.get(hash);
        if (known != null && known.size() < ORIGINS_PER_VALUE && !known.contains(origin)) {
            known.add(origin);
        }
    }

    /** A few values of each column that, by their length, could refer to a key. Columns of its kind come first. */
    private static List<String> likelyValues(ColumnSample key, List<ColumnSample> all) {
        int longest = key.examples.stream().mapToInt(String::length).max().orElse(0);
        boolean numbers = StringUtils.isNumeric(key.examples.get(0));
        Predicate<ColumnSample> similar =
                other -> other.template != null || other.guess.rules().equals(key.guess.rules());
        return Stream.concat(all.stream().filter(similar), all.stream())
                .filter(other -> !other.name.equals(key.name))
                .flatMap(other -> Stream.of(other.examples, other.parts()))
                .flatMap(values -> values.stream().limit(LOOKUPS_PER_COLUMN))
                .filter(value -> value.length() <= longest + 4 && StringUtils.isNumeric(value) == numbers)
                .distinct()
                .limit(LOOKUPS_PER_KEY)
                .toList();
    }

    private static Stream<String> sought(ColumnSample one) {
        Stream<String> values =
                one.examples.stream().flatMap(one.guess.keeps() ? UndeclaredReferences::words : Stream::of);
        return Stream.concat(values, Stream.concat(steps(one), one.parts().stream()));
    }

    private static Stream<String> steps(ColumnSample member) {
        return Arrays.stream(StringUtils.split(member.path, '/'));
    }

    private static Stream<String> words(String value) {
        return Stream.concat(Stream.of(value), Arrays.stream(StringUtils.split(value, " /:@.,_-+=")));
    }
}
