package dev.recordferry.masking;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds columns that look personal and have no rule. Nothing of a sampled row is in its lines but the names of fields. */
record Suggestions(Decisions decisions, Advice advice) {
    List<String> of(Table table, List<byte[]> sample) {
        List<List<@Nullable String>> rows = sample.stream().map(Lines::split).toList();
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            ColumnName name = new ColumnName(table.name(), column.name());
            if (column.withheld() || decisions.decided(name)) {
                continue;
            }
            int position = i;
            List<String> values = rows.stream()
                    .map(row -> row.get(position))
                    .filter(Objects::nonNull)
                    .toList();
            List<String> wishes = Hints.of(table, column);
            if (!wishes.isEmpty()) {
                lines.add(advice.decision(table, column));
            } else if (column.type().holds(DataType.Kind.JSON) || column.type().holds(DataType.Kind.JSONB)) {
                Map<String, String> paths = new TreeMap<>();
                values.forEach(json -> findPaths(json, paths));
                paths.forEach((path, rule) -> lines.add(advice.line(name, path, rule)));
            } else {
                byValues(column, values)
                        .flatMap(rules -> advice.masking(name, rules))
                        .ifPresent(lines::add);
            }
        }
        return lines;
    }

    /** The guess that most values lead to. */
    private static Optional<List<String>> byValues(Column column, List<String> values) {
        DataType.Kind kind = column.type().kind();
        if (kind != DataType.Kind.TEXT && kind != DataType.Kind.PADDED_TEXT && kind != DataType.Kind.INET) {
            return Optional.empty();
        }
        Map<List<String>, Integer> votes = new LinkedHashMap<>();
        ValueMask vote = ValueMask.ofText(value -> {
            votes.merge(kind == DataType.Kind.INET ? List.of("ip") : Hints.ofValue(value), 1, Integer::sum);
            return value;
        });
        values.forEach((column.type().array() ? new ArrayMask(vote) : vote)::apply);
        votes.remove(List.<String>of());
        return votes.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
    }

    /** A key may be data itself, so a path shows only a last key that is known as a personal field, and stars for the rest. */
    private static void findPaths(String json, Map<String, String> paths) {
        try (JsonParser parser = JsonText.parser(json)) {
            int depth = 0;
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.START_OBJECT || token == JsonToken.END_OBJECT) {
                    depth += token == JsonToken.START_OBJECT ? 1 : -1;
                } else if (token == JsonToken.FIELD_NAME) {
                    String key = parser.currentName();
                    List<String> rules = JsonText.FIELD_NAME.matcher(key).matches()
                            ? Hints.of("", Hints.words(key), DataType.Kind.TEXT)
                                    .map(Guess::rules)
                                    .orElse(List.of())
                            : List.of();
                    if (!rules.isEmpty()) {
                        paths.putIfAbsent("/*".repeat(depth - 1) + "/" + key, rules.get(0));
                        parser.nextToken();
                        parser.skipChildren();
                    }
                } else if (token == JsonToken.VALUE_STRING
                        && !Hints.ofValue(parser.getText()).isEmpty()) {
                    paths.putIfAbsent("/*".repeat(depth), "text");
                }
            }
        } catch (IOException notJson) {
            paths.put("", Rules.NULL);
        }
    }
}
