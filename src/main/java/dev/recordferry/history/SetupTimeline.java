package dev.recordferry.history;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.recordferry.database.history.HistoryKey;
import dev.recordferry.database.history.HistorySetup;
import dev.recordferry.database.history.TrackedTable;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a history table's notes say: since when it is complete, and what became of each column that it names. */
final class SetupTimeline {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());

    /** An enable note. */
    record Step(HistoryEntry note, HistorySetup setup) {}

    /**
     * An old value.
     *
     * @param name what its column was called then
     * @param column what it is called now, or null if it is gone
     * @param kept false if the value was too large to record
     */
    record Old(
            String name, @Nullable String column, @Nullable String text, boolean kept) {}

    private final TableName log;
    private final List<HistoryEntry> notes;
    private final List<Step> steps;

    /** The first and the last change that was recorded without its row's key. */
    private final Optional<HistoryEntry> firstUnidentified;

    private final Optional<HistoryEntry> lastUnidentified;

    SetupTimeline(HistoryTable log) {
        this.log = log.name();
        this.notes = log.notes();
        this.firstUnidentified = log.after(HistoryKey.UNKNOWN, 0).findFirst();
        this.lastUnidentified = firstUnidentified.flatMap(first -> log.lastUnidentified());
        this.steps = notes.stream()
                .filter(note -> note.kind() == HistoryEntry.Kind.ENABLE)
                .map(note -> new Step(note, HistorySetup.parse(log.name(), requireNonNull(note.json()))))
                .toList();
    }

    /** True only after an enable that broke off. */
    boolean isEmpty() {
        return steps.isEmpty();
    }

    Step latest() {
        return steps.get(steps.size() - 1);
    }

    boolean enabled() {
        return notes.stream()
                .noneMatch(note -> note.kind() == HistoryEntry.Kind.DISABLE
                        && note.id() > latest().note().id());
    }

    /** What a disable note holds, since no trigger is left to tell which table the history is about. */
    static String naming(TableName table) {
        return JSON.createObjectNode()
                .put("schema", table.schema())
                .put("table", table.name())
                .toString();
    }

    /** The table's name as it was last noted. */
    TableName subject() {
        return notes.stream()
                .filter(note -> note.kind() != HistoryEntry.Kind.PRUNE)
                .map(this::tree)
                .filter(json -> json.has("table"))
                .reduce((a, b) -> b)
                .map(json -> new TableName(
                        json.path("schema").asText(), json.path("table").asText()))
                .orElseThrow();
    }

    /** Since when every change has been recorded. */
    Instant since() {
        Instant since = steps.get(0).note().at();
        for (Step step : steps) {
            since = step.setup().continues() ? since : step.note().at();
        }
        return since;
    }

    /** Whether recording went on from one time to another, or with none to the present. */
    boolean unbroken(Instant from, @Nullable Instant to) {
        boolean unidentified =
                lastUnidentified.filter(last -> last.at().isAfter(from)).isPresent()
                        && (to == null || firstUnidentified.orElseThrow().at().isBefore(to));
        return (to != null || enabled())
                && !unidentified
                && steps.stream()
                        .noneMatch(step -> !step.setup().continues()
                                && step.note().at().isAfter(from)
                                && (to == null || step.note().at().isBefore(to)));
    }

    /** Whether the triggers of the latest setup have recorded a change without its row's key. */
    boolean lostKeys() {
        return lastUnidentified.filter(last -> last.id() > latest().note().id()).isPresent();
    }

    /** The time of the newest entry that was pruned. */
    Optional<Instant> pruned() {
        return notes.stream()
                .filter(note -> note.kind() == HistoryEntry.Kind.PRUNE)
                .map(note -> Instant.parse(tree(note).asText()))
                .max(Comparator.naturalOrder());
    }

    /** The setup that held at a time, and all later ones. */
    List<Step> from(Instant time) {
        long begun =
                steps.stream().filter(step -> !step.note().at().isAfter(time)).count();
        return steps.subList((int) Math.max(0, begun - 1), steps.size());
    }

    List<Old> olds(HistoryEntry entry, TrackedTable table) {
        List<Old> olds = new ArrayList<>();
        if (entry.json() != null) {
            for (Map.Entry<String, JsonNode> member : tree(entry).properties()) {
                JsonNode value = member.getValue();
                if (value.booleanValue()) {
                    continue;
                }
                olds.add(new Old(
                        member.getKey(),
                        column(entry, olds.size(), member.getKey(), table),
                        value.textValue(),
                        !value.isBoolean()));
            }
        } else if (entry.kind() != HistoryEntry.Kind.INSERT) {
            // All values together passed what the server can build.
            table.names().forEach(name -> olds.add(new Old(name, name, null, false)));
        }
        return olds;
    }

    /** The present names of the columns that a trigger could not read after a migration, and that may have changed. */
    List<String> unreadable(HistoryEntry entry, TrackedTable table) {
        return entry.json() == null || !entry.json().contains(":true")
                ? List.of()
                : tree(entry).properties().stream()
                        .filter(member -> member.getValue().booleanValue())
                        .map(member -> column(entry, 0, member.getKey(), table))
                        .filter(Objects::nonNull)
                        .toList();
    }

    /** The columns of a setup that still exist, by their present names. */
    Map<String, HistorySetup.Member> members(Step step, TrackedTable table) {
        Map<String, HistorySetup.Member> members = new LinkedHashMap<>();
        List<HistorySetup.Member> columns = step.setup().columns();
        for (int i = 0; i < columns.size(); i++) {
            String now = column(step.note(), i, columns.get(i).name(), table);
            if (now != null) {
                members.put(now, columns.get(i));
            }
        }
        return members;
    }

    /** Whether the engine's own numbers say what became of the columns that an entry names. */
    static boolean numbered(HistoryEntry entry, TrackedTable table) {
        return !entry.places().isEmpty()
                && table.places().containsKey(entry.places().get(0));
    }

    private @Nullable String column(HistoryEntry entry, int index, String name, TrackedTable table) {
        if (numbered(entry, table)) {
            return requireNonNull(table.places().get(entry.places().get(0)))
                    .get(entry.places().get(index + 1));
        }
        // An entry without numbers was written while the columns were still those of the setup before it.
        Optional<Step> held =
                steps.stream().filter(step -> step.note().id() < entry.id()).reduce((a, b) -> b);
        if (entry.places().isEmpty()
                && held.isPresent()
                && numbered(held.get().note(), table)
                && held.get().setup().names().contains(name)) {
            return column(held.get().note(), held.get().setup().names().indexOf(name), name, table);
        }
        for (Step step : steps) {
            if (step.note().id() > entry.id()) {
                String next = step.setup().renamed().getOrDefault(name, name);
                int at = step.setup().names().indexOf(next);
                return at < 0 ? null : column(step.note(), at, next, table);
            }
        }
        return table.fields().stream().anyMatch(field -> field.name().equals(name)) ? name : null;
    }

    private JsonNode tree(HistoryEntry entry) {
        try {
            return JSON.readTree(entry.json());
        } catch (JsonProcessingException e) {
            throw new FerryException(
                    "The entry " + entry.id() + " of " + log + " is damaged: its column old holds no JSON.", e);
        }
    }
}
