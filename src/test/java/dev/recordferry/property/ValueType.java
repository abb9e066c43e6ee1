package dev.recordferry.property;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column type with a few values, few enough that rows keep meeting each other's.
 *
 * @param key whether it can be indexed. Then its values differ from each other under the type's own comparison.
 * @param wider the type that a migration may change it to
 */
record ValueType(
        String sql,
        boolean key,
        List<String> values,
        @Nullable ValueType wider) {
    static ValueType key(String sql, String... values) {
        return new ValueType(sql, true, List.of(values), null);
    }

    static ValueType plain(String sql, String... values) {
        return new ValueType(sql, false, List.of(values), null);
    }

    /** Ten values, made by putting each digit in the place of {@code #}. */
    static String[] digits(String pattern) {
        return IntStream.range(0, 10)
                .mapToObj(digit -> pattern.replace("#", Integer.toString(digit)))
                .toArray(String[]::new);
    }

    ValueType widensTo(String type, String newValue) {
        List<String> more = Stream.concat(values.stream(), Stream.of(newValue)).toList();
        return new ValueType(sql, key, values, new ValueType(type, key, more, null));
    }
}
