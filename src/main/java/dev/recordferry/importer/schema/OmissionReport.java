package dev.recordferry.importer.schema;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import dev.recordferry.database.VirtualTables;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObject;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Names the source's schema objects that an importer does not bring to its target. */
public record OmissionReport(Report report) {

    /** A heading, and a line for each reason with all its objects. Nothing if there are none. */
    public void byReason(String heading, List<SchemaObjects.Omission> omissions) {
        if (omissions.isEmpty()) {
            return;
        }
        report.line(heading + ":");
        omissions.stream()
                .collect(groupingBy(
                        SchemaObjects.Omission::reason,
                        LinkedHashMap::new,
                        mapping(SchemaObjects.Omission::id, toList())))
                .forEach((reason, ids) -> report.line(
                        "  " + ids.stream().map(ObjectId::toString).collect(joining(", ")) + ": " + reason));
    }

    /**
     * What the exporter left out, and what the importer does not apply.
     *
     * @param source as the run has it
     * @param brief whether one line is enough, as in an import that changes no definition
     */
    public void notCarried(Catalog source, ObjectSelection selection, boolean createsTables, boolean brief) {
        SchemaObjects all = source.objects();
        if (all == null) {
            return;
        }
        List<SchemaObjects.Omission> omitted;
        SchemaObjects applicable = selection.applicable();
        if (createsTables && applicable != null) {
            omitted = applicable.omitted();
        } else {
            // No grant at the source would bring these here. A sequence's position does reach the same engine.
            Predicate<SchemaObjects.Omission> needless = omission -> omission.unreadable()
                    && (applicable == null || !omission.id().kind().equals("sequence"));
            omitted = all.omitted().stream()
                    .filter(needless.negate())
                    .filter(omission -> !omission.id().describesStorage())
                    .toList();
            String why = createsTables ? "the target is another engine" : "the target's schema is its own";
            Map<Boolean, List<ObjectId>> unread = all.omitted().stream()
                    .filter(needless)
                    .collect(partitioningBy(
                            SchemaObjects.Omission::namesObject, mapping(SchemaObjects.Omission::id, toList())));
            notCreated(
                    Stream.concat(
                            all.carried().stream().map(SchemaObject::id),
                            unread.getOrDefault(true, List.of()).stream()),
                    why);
            List<String> kinds = unread.getOrDefault(false, List.of()).stream()
                    .map(id -> id.kind() + "s")
                    .toList();
            if (!brief && !kinds.isEmpty()) {
                report.line("If the source has " + String.join(" or ", kinds) + ", they are not copied, since " + why
                        + ".");
            }
        }
        List<TableName> virtual = source.tables().stream()
                .map(Table::name)
                .filter(VirtualTables::isVirtual)
                .toList();
        if (applicable == null && !virtual.isEmpty()) {
            report.line("Large objects and extensions' rows are not carried into another engine: "
                    + Wording.list(virtual) + ".");
        }
        List<ObjectId> ids = omitted.stream()
                .filter(SchemaObjects.Omission::namesObject)
                .map(SchemaObjects.Omission::id)
                .toList();
        if (!brief) {
            byReason("These are not copied", omitted);
        } else if (!ids.isEmpty()) {
            report.line("These are not copied: " + Wording.list(ids) + ". `check` says why.");
        }
    }

    /** Storage options are not missed on such a target. Comments come last, so that views and routines fit the line. */
    private void notCreated(Stream<ObjectId> objects, String why) {
        List<ObjectId> ids = objects.filter(id -> !id.describesStorage())
                .sorted(Comparator.comparing(id -> id.kind().startsWith("comment ")))
                .toList();
        if (!ids.isEmpty()) {
            report.line("Not created, since " + why + ": " + Wording.list(ids) + ".");
        }
    }

    /** After an import that has tried again to create some things. */
    void lacking(List<ObjectId> retried, List<ObjectId> lacking) {
        List<ObjectId> gained = new ArrayList<>(retried);
        gained.removeAll(Set.copyOf(lacking));
        if (!gained.isEmpty()) {
            report.line("Created what was lacking: " + Wording.list(gained) + ".");
        }
        if (!lacking.isEmpty()) {
            report.line("The target lacks " + Wording.list(lacking)
                    + ". `check` says what an administrator can do, and each import tries again.");
        }
    }

    /** What the target's user may not create, and what else the last import could not. */
    void refused(List<SchemaObjects.Omission> refused, List<ObjectId> lacking) {
        byReason("The target's user cannot create these", refused);
        Set<ObjectId> others = new LinkedHashSet<>(lacking);
        refused.forEach(omission -> others.remove(omission.id()));
        if (!others.isEmpty()) {
            report.line("The last import could not create " + Wording.list(others)
                    + ". `import --dry-run --verbose` tries again, and says why.");
        }
    }
}
