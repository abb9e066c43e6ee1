package dev.recordferry.database.history;

import static java.util.stream.Collectors.toSet;

import dev.recordferry.model.TableName;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as row history sees it now.
 *
 * @param key the columns of its primary key
 * @param places where the engine numbers columns for life: by the id of the table or of a partition, then by that
 *     number, their names
 * @param formulas the expression of each generated column
 * @param refusal why it can have no history, or null
 */
public record TrackedTable(
        TableName name,
        List<Field> fields,
        List<String> key,
        Map<Long, Map<Long, String>> places,
        Map<String, String> formulas,
        @Nullable String refusal) {
    /** What matters about a column. */
    public enum Trait {
        NUMBER,
        BOOLEAN,
        /** Computed from other columns. */
        GENERATED,
        /** An identity that an insert can set, but no update. */
        FIXED,
        /** Not null, and without a default. */
        REQUIRED,
        /** A foreign key may change it without firing the table's triggers. */
        CASCADED,
        /** Set by the engine whenever the row changes. */
        STAMPED
    }

    /** A column, with its type in the engine's SQL. */
    public record Field(String name, String type, Set<Trait> traits) {
        /** Takes a flag for each trait, in their order. Those left off are false. */
        public static Field of(String name, String type, boolean... flags) {
            List<Trait> all = List.of(Trait.values());
            return new Field(
                    name,
                    type,
                    IntStream.range(0, flags.length)
                            .filter(i -> flags[i])
                            .mapToObj(i -> all.get(i))
                            .collect(toSet()));
        }

        public boolean is(Trait trait) {
            return traits.contains(trait);
        }
    }

    public List<String> names() {
        return fields.stream().map(Field::name).toList();
    }

    /** The generated columns, outside the key, whose expressions name one of these columns or each other. */
    public Set<String> derivedFrom(Collection<String> columns) {
        Set<String> derived = new TreeSet<>();
        Deque<String> sources = new ArrayDeque<>(columns);
        while (!sources.isEmpty()) {
            Pattern word = Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(unquoted(sources.remove())) + "(?!\\w)");
            formulas.forEach((column, formula) -> {
                if (word.matcher(unquoted(formula)).find() && !key.contains(column) && derived.add(column)) {
                    sources.add(column);
                }
            });
        }
        return derived;
    }

    private static String unquoted(String text) {
        return text.replaceAll("[\"`]+", " ");
    }

    public Field field(String column) {
        return fields.stream()
                .filter(field -> field.name().equals(column))
                .findFirst()
                .orElseThrow();
    }
}
