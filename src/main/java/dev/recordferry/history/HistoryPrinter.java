package dev.recordferry.history;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Wording;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes entries and past rows, for people or as JSON. */
record HistoryPrinter(RecordedTable recorded, Consumer<String> out) {
    private static final Pattern NUMBER = Pattern.compile("-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?");
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");
    private static final int SHOWN = 200;

    /** With nothing in it that could pass for another line, or steer a terminal. */
    static String plain(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> found.group().equals("\n")
                        ? "\\\\n"
                        : "\\\\u%04x".formatted((int) found.group().charAt(0)));
    }

    void json(HistoryEntry entry) {
        ObjectNode line = JsonNodeFactory.instance
                .objectNode()
                .put("at", HistoryTable.time(entry.at()).replace(' ', 'T') + "Z")
                .put("author", entry.author())
                .put("operation", entry.kind().word());
        ObjectNode key = line.putObject("key");
        recorded.named(entry.key()).forEach((column, value) -> put(key, column, value));
        ObjectNode old = line.putObject("old");
        for (SetupTimeline.Old value : recorded.setups().olds(entry, recorded.table())) {
            if (value.kept()) {
                put(old, value.name(), value.column(), value.text());
            } else {
                line.withArray("tooLarge").add(value.name());
            }
        }
        out.accept(line.toString());
    }

    void text(HistoryEntry entry) {
        out.accept(HistoryTable.time(entry.at()) + " UTC  " + plain(entry.author()) + "  "
                + entry.kind().word() + "  " + recorded.label(entry.key()));
        if (entry.kind() == HistoryEntry.Kind.INSERT) {
            Map<String, HistorySetup.Member> members =
                    recorded.setups().members(recorded.setups().from(entry.at()).get(0), recorded.table());
            List<String> columns = members.entrySet().stream()
                    .filter(member -> !member.getValue().excluded())
                    .map(Map.Entry::getKey)
                    .toList();
            Map<String, @Nullable String> values = after(entry, columns);
            columns.stream()
                    .filter(values::containsKey)
                    .forEach(column -> out.accept("    " + column + ": " + brief(column, values.get(column))));
            return;
        }
        List<SetupTimeline.Old> olds = recorded.setups().olds(entry, recorded.table());
        Map<String, @Nullable String> values = entry.leaves()
                ? Map.of()
                : after(
                        entry,
                        olds.stream()
                                .map(SetupTimeline.Old::column)
                                .filter(Objects::nonNull)
                                .toList());
        for (SetupTimeline.Old old : olds) {
            String column = old.column();
            String then =
                    column != null && values.containsKey(column) ? brief(column, values.get(column)) : "(not known)";
            out.accept("    " + old.name() + ": " + (old.kept() ? brief(column, old.text()) : "(too large to record)")
                    + (entry.leaves() ? "" : " → " + then));
        }
    }

    /** New values are not stored but follow from what came next, so after a gap, or once excluded, they are not known. */
    private Map<String, @Nullable String> after(HistoryEntry entry, List<String> columns) {
        SetupTimeline setups = recorded.setups();
        Set<String> excluded = setups.from(entry.at()).stream()
                .flatMap(step -> setups.members(step, recorded.table()).entrySet().stream())
                .filter(member -> member.getValue().excluded())
                .map(Map.Entry::getKey)
                .collect(toSet());
        RowTimeline trace = RowTimeline.after(
                recorded,
                entry,
                columns.stream().filter(column -> !excluded.contains(column)).toList());
        trace.values.keySet().removeIf(column -> !setups.unbroken(entry.at(), trace.seen.get(column)));
        return trace.values;
    }

    void json(PastRow past) {
        RowTimeline row = past.row();
        if (row == null) {
            out.accept("null");
            return;
        }
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        recorded.table().names().stream()
                .filter(row.values::containsKey)
                .forEach(column -> put(object, column, row.values.get(column)));
        row.dropped.forEach((name, value) -> {
            if (!object.has(name)) {
                put(object, name, null, value);
            }
        });
        out.accept(object.toString());
    }

    void text(PastRow past) {
        RowTimeline row = past.row();
        String title = recorded.table().name() + " " + recorded.label(past.key());
        if (row == null) {
            out.accept(title + " did not exist at " + HistoryTable.time(past.time()) + " UTC."
                    + (past.cameFrom() == null
                            ? ""
                            : " The row that got this key later was " + recorded.label(past.cameFrom()) + " before."));
            return;
        }
        out.accept(title + " at " + HistoryTable.time(past.time()) + " UTC");
        for (String column : recorded.table().names()) {
            out.accept("    " + column + ": "
                    + (past.unknown().containsKey(column)
                            ? "(" + past.unknown().get(column) + ")"
                            : whole(column, row.values.get(column))
                                    + (past.doubtful().contains(column)
                                            ? "  (a newer column, which may not have existed yet)"
                                            : "")));
        }
        row.dropped.forEach(
                (name, value) -> out.accept("    " + name + ": " + whole(null, value) + "  (no longer a column)"));
    }

    private void put(ObjectNode object, String column, @Nullable String text) {
        put(object, column, column, text);
    }

    private void put(ObjectNode object, String name, @Nullable String column, @Nullable String text) {
        String bare = text == null ? "null" : bare(column, text);
        if (bare == null) {
            object.put(name, text);
        } else {
            object.putRawValue(name, new RawValue(bare));
        }
    }

    private String brief(@Nullable String column, @Nullable String text) {
        return text == null || text.length() <= SHOWN
                ? whole(column, text)
                : whole(column, text.substring(0, text.offsetByCodePoints(0, SHOWN / 2))) + "… ("
                        + Wording.count(text.length(), "character") + ")";
    }

    private String whole(@Nullable String column, @Nullable String text) {
        return text == null ? "NULL" : requireNonNullElse(bare(column, text), plain(Sql.literal(text)));
    }

    /** A number or truth value as JSON spells it, or null for what goes in quotes. */
    private @Nullable String bare(@Nullable String column, String text) {
        for (TrackedTable.Field field : recorded.table().fields()) {
            if (field.name().equals(column)
                    && field.is(TrackedTable.Trait.BOOLEAN)
                    && text.matches("[tf]|TRUE|FALSE")) {
                return Boolean.toString(text.equals("t") || text.equals("TRUE"));
            }
            if (field.name().equals(column)
                    && field.is(TrackedTable.Trait.NUMBER)
                    && NUMBER.matcher(text).matches()) {
                return text;
            }
        }
        return null;
    }
}
