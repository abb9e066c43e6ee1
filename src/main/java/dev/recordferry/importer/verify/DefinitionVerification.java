package dev.recordferry.importer.verify;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.convert.SchemaTranslation;
import dev.recordferry.database.schema.ObjectDiff;
import dev.recordferry.importer.plan.ColumnMapping;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.TableComparison;
import dev.recordferry.importer.schema.ObjectSelection;
import dev.recordferry.importer.schema.OmissionReport;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.AppliedObject;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.catalog.SchemaObjects.Omission;
import dev.recordferry.model.catalog.UserType;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Compares the definitions that the importer maintains with the run's. What only the target has is its own. So is an
 * object that someone made there under a name of the source's: it is named, and does not fail the comparison. Nor does
 * a missing extension as such, which is often one that monitors production; whatever needs it is missing too.
 */
final class DefinitionVerification {
    private static final String MISSING = "missing";
    private static final String DIFFERENT = "not as the source defines it";

    private static final String OWN =
            "the target has its own. Drop that and run `import --resync` to get the source's.";

    private final Catalog source;
    private final SchemaTranslation translation;
    private final ImporterState state;
    private final boolean createsTables;
    private final boolean compares;
    private final Map<TableName, Boolean> managed;
    private final ObjectSelection selection;
    private final Set<ObjectId> notCarried;
    private final Map<ObjectId, String> differences = new LinkedHashMap<>();
    private final List<Omission> remarks = new ArrayList<>();

    /** {@code tables} are those that the importer takes. */
    DefinitionVerification(
            Catalog source,
            SchemaTranslation translation,
            List<Table> tables,
            ImporterState state,
            ImporterSettings settings) {
        this.source = source;
        this.translation = translation;
        this.state = state;
        this.createsTables = state.createsTables(settings);
        this.compares =
                createsTables && source.engine().equals(translation.catalog().engine());
        Set<TableName> created = state.tables().stream()
                .filter(note -> note.created() != null)
                .map(ImporterState.TableNote::name)
                .collect(toSet());
        this.managed = tables.stream()
                .collect(toMap(
                        table -> translation.definitionOf(table).name(),
                        table -> created.contains(table.name()),
                        (one, other) -> one));
        this.selection = ObjectSelection.of(translation.catalog(), managed, state.objects());
        SchemaObjects objects = source.objects() == null ? SchemaObjects.NONE : source.objects();
        this.notCarried = objects.omitted().stream().map(Omission::id).collect(toSet());
    }

    void compareObjects(TargetSchema target) {
        SchemaObjects applicable = selection.applicable();
        if (!compares || applicable == null) {
            return;
        }
        ObjectDiff diff = new ObjectDiff(
                selection.maintained(),
                applicable.carried(),
                target.objects().read().carried());
        diff.missing().forEach(object -> differences.put(object.id(), MISSING));
        diff.changed().forEach(object -> differences.put(object.id(), DIFFERENT));
        diff.obsolete().forEach(object -> differences.put(object.id(), "the source no longer has it"));
        diff.madeByOthers().forEach(object -> remarks.add(new Omission(object.id(), OWN)));
        Catalog wanted =
                translation.catalog().filterTables(managed::containsKey).withObjects(applicable);
        target.objects().cannotCreate(wanted).forEach(refused -> differences.put(refused.id(), refused.reason()));
    }

    void compareTables(Catalog target, ColumnMapping columns) {
        if (!compares) {
            return;
        }
        Predicate<AppliedObject> equivalent = state.equivalent();
        for (Table table : source.tables()) {
            Table definition = translation.definitionOf(table);
            if (managed.getOrDefault(definition.name(), false) && !columns.mapsColumns(table)) {
                target.table(translation.nameOf(table.name())).ifPresent(found -> {
                    TableComparison comparison = TableComparison.among(managed.keySet(), definition, found, equivalent);
                    Set<ObjectId> leftOut =
                            comparison.leftOutWith(translation.catalog().objects());
                    for (ObjectId part : comparison.missing()) {
                        if (leftOut.contains(part)) {
                            remarks.add(new Omission(part, "it calls a function that is not copied"));
                        } else {
                            differences.putIfAbsent(part, MISSING);
                        }
                    }
                    comparison.different().forEach(part -> differences.put(part, DIFFERENT));
                });
            }
        }
        compareTypes(target.types());
    }

    /** Where the target's snapshot lacks a type, no table that the importer takes can use it. */
    private void compareTypes(List<UserType> present) {
        Set<ObjectId> maintained =
                state.objects().stream().map(AppliedObject::id).collect(toSet());
        Map<ObjectId, UserType> byId = present.stream().collect(toMap(UserType::id, type -> type));
        boolean takesAll = managed.size() == source.tables().size();
        for (UserType type : translation.catalog().types()) {
            ObjectId id = type.id();
            UserType found = byId.get(id);
            if (found == null && takesAll && maintained.contains(id)) {
                differences.putIfAbsent(id, MISSING);
            } else if (found != null && !includes(found, type) && !notCarried.contains(type.expressionsId())) {
                if (maintained.contains(id)) {
                    differences.put(id, DIFFERENT);
                } else {
                    remarks.add(new Omission(id, OWN));
                }
            }
        }
    }

    /** Whether the target's type is the source's, perhaps with more labels, attributes or checks. */
    private static boolean includes(UserType target, UserType source) {
        return target.kind() == source.kind()
                && switch (source.kind()) {
                    case ENUM, COMPOSITE ->
                        target.members().stream()
                                .filter(source.members()::contains)
                                .toList()
                                .equals(source.members());
                    case DOMAIN ->
                        bare(target.definition()).equals(bare(source.definition()))
                                && target.members().stream()
                                        .map(DefinitionVerification::bare)
                                        .toList()
                                        .containsAll(source.members().stream()
                                                .map(DefinitionVerification::bare)
                                                .toList());
                    default -> true;
                };
    }

    /** Without the casts and parentheses that a server moves when it reads an expression that it has printed. */
    private static String bare(String expression) {
        return expression.replaceAll("::(character varying|text)(\\[])?|[()]| NOT VALID$", "");
    }

    /** Reports what differs, and what does not travel. Returns the number of differences that fail the comparison. */
    int report(Report report) {
        OmissionReport omissions = new OmissionReport(report);
        omissions.notCarried(source, selection, createsTables, false);
        List<Omission> failures = new ArrayList<>();
        differences.forEach(
                (id, how) -> (id.kind().endsWith(ObjectId.EXTENSION) ? remarks : failures).add(new Omission(id, how)));
        omissions.byReason("These differ, which does not count", remarks);
        omissions.byReason("These definitions differ", failures);
        return failures.size();
    }

    /** After {@link #report}: how many differences did not count. */
    int tolerated() {
        return remarks.size();
    }
}
