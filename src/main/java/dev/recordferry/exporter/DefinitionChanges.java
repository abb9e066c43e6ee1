package dev.recordferry.exporter;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.schema.SchemaDiff;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.runlog.RunEntry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Says how a run's definitions differ from the previous run's. It quotes names, and no SQL. */
final class DefinitionChanges {
    private static final int MAX_LINES = 20;
    private static final SchemaDiff.Matching BY_NAME =
            new SchemaDiff.Matching(Table::column, (one, other) -> one.name().equals(other.name()), Constraint::equals);

    private DefinitionChanges() {}

    static List<String> between(Catalog before, Catalog now) {
        List<String> lines = new ArrayList<>();
        for (Table table : now.tables()) {
            Table old = before.table(table.name()).orElse(null);
            if (old == null) {
                lines.add(table.name() + ": new table");
            } else if (!old.equals(table)) {
                lines.add(describe(old, table));
            }
        }
        before.tables().stream()
                .filter(table -> now.table(table.name()).isEmpty())
                .forEach(table -> lines.add(table.name() + ": no longer exported"));
        Map<ObjectId, Object> earlier = otherObjects(before);
        otherObjects(now).forEach((id, definition) -> {
            Object old = earlier.remove(id);
            if (!definition.equals(old)) {
                lines.add(id + (old == null ? ": new" : ": changed"));
            }
        });
        earlier.keySet().forEach(id -> lines.add(id + ": no longer exported"));
        if (lines.size() <= MAX_LINES) {
            return lines;
        }
        String rest = "and " + Wording.number(lines.size() - MAX_LINES) + " more";
        return Stream.concat(lines.stream().limit(MAX_LINES), Stream.of(rest)).toList();
    }

    /** An earlier run's entry, without the names of tables and objects that this catalog lacks. */
    static UnaryOperator<RunEntry> limitedTo(Catalog now) {
        Set<String> exported = Stream.concat(
                        now.tables().stream().map(Table::name), otherObjects(now).keySet().stream())
                .map(Object::toString)
                .collect(toSet());
        return run -> run.withChanges(
                run.tables().stream()
                        .filter(rows -> exported.contains(rows.table().toString()))
                        .toList(),
                run.definitions().stream()
                        .filter(line ->
                                !line.contains(": ") || exported.contains(StringUtils.substringBefore(line, ": ")))
                        .toList());
    }

    private static String describe(Table old, Table table) {
        String summary = new SchemaDiff(old, table, old, BY_NAME).summary();
        return summary.equals(table.name().toString()) ? summary + ": changed" : summary;
    }

    private static Map<ObjectId, Object> otherObjects(Catalog catalog) {
        Map<ObjectId, Object> objects = new LinkedHashMap<>();
        catalog.types().forEach(type -> objects.put(type.id(), type));
        catalog.sequences().stream()
                .filter(sequence -> !sequence.owned())
                .forEach(sequence -> objects.put(ObjectId.of("sequence", sequence.name()), sequence.withoutValue()));
        requireNonNullElse(catalog.objects(), SchemaObjects.NONE)
                .carried()
                .forEach(object -> objects.put(object.id(), object.statements()));
        return objects;
    }
}
