package dev.recordferry.exporter.objects;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.config.SettingsException;
import dev.recordferry.config.TablePattern;
import dev.recordferry.database.Snapshot;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.masking.Masks;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.ObjectId;
import dev.recordferry.model.catalog.SchemaObject;
import dev.recordferry.model.catalog.SchemaObjects;
import dev.recordferry.model.catalog.SchemaObjects.Omission;
import dev.recordferry.model.catalog.TableListing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies an exporter's settings to the source's schema objects, and screens those that would travel. */
public final class ObjectSelection {
    private static final String EXCLUDED = "named by the exporter's excludedObjects";

    private final ObjectPatterns excluded;
    private final ObjectPatterns trusted;
    private final SensitiveDataCheck sensitiveData;
    private final Dependencies dependencies;
    private final RepeatedChecks checks;
    private final List<ObjectId> known = new ArrayList<>();
    private final List<SchemaObject> carried = new ArrayList<>();
    private final List<Omission> omitted = new ArrayList<>();
    private final Map<ObjectId, String> undecided = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();
    private final List<TableName> tableNames;
    private final Catalog catalog;

    /**
     * @param all the source's tables, exported or not
     * @param previous the previous run's, if there is one
     */
    public ObjectSelection(
            ExporterSettings settings,
            List<TableListing> all,
            Snapshot snapshot,
            Masks masks,
            @Nullable Catalog previous,
            VirtualSelection virtual) {
        String key = settings.pipeline().key();
        Catalog masked = masks.catalog();
        SchemaObjects objects = snapshot.objects(
                previous == null || previous.objects() == null ? SchemaObjects.NONE : previous.objects());
        excluded = new ObjectPatterns(key + ".excludedObjects", settings.excludedObjects());
        trusted = new ObjectPatterns(key + ".trustedObjects", settings.trustedObjects());
        tableNames = all.stream().map(TableListing::name).toList();
        sensitiveData = new SensitiveDataCheck(masked, masks);
        objects.carried().forEach(object -> known.add(object.id()));
        objects.omitted().forEach(omission -> known.add(omission.id()));
        dependencies =
                new Dependencies(Stream.concat(known.stream(), all.stream().flatMap(ObjectSelection::ids)));

        TypeSelection types = TypeSelection.of(masked, excluded::matches, snapshot::typesOfTables);
        Catalog tables = screenExpressions(types.applyTo(masked), previous);
        checks = new RepeatedChecks(snapshot.catalog(), tables);
        select(checks.withoutRemoved(objects), absentParts(all, snapshot.catalog(), tables), types, tables);
        noteTypes(types);
        TypeSelection.ids(masked).forEach(known::add);
        VirtualTables found = virtual.select(masks, previous, id -> names(trusted, id), id -> names(excluded, id));
        omitted.addAll(found.omitted());
        catalog = tables.withTables(Stream.concat(tables.tables().stream(), found.tables().stream())
                        .toList())
                .withObjects(new SchemaObjects(List.copyOf(carried), List.copyOf(omitted)));
    }

    /** For a part of a virtual table, which becomes known to the settings by matching one. */
    private boolean names(ObjectPatterns setting, ObjectId id) {
        boolean matches = id.on() == null ? setting.matches(id) : setting.matchesWithTable(id);
        if (matches) {
            known.add(id);
        }
        return matches;
    }

    /** The definitions to publish, once {@link #requireDecided} has passed. */
    public Catalog catalog() {
        return catalog;
    }

    /** Remarks for the report. */
    public List<String> notes() {
        Stream<String> unmatched = Stream.of(excluded, trusted)
                .flatMap(setting -> setting.unmatched(known)
                        .filter(pattern -> pattern.glob() && !pattern.text().equals("*"))
                        .map(pattern -> "No object matches " + pattern + " in " + setting.key() + "."));
        return Stream.concat(notes.stream(), unmatched).toList();
    }

    /** Throws if a setting names no object, or if an object that could leak is neither excluded nor trusted. */
    public void requireDecided() {
        String mistakes = Stream.of(excluded, trusted)
                .flatMap(setting -> setting.mistakes(known, tableNames))
                .collect(joining("\n"));
        if (!mistakes.isEmpty()) {
            throw new SettingsException(mistakes, "");
        }
        if (!undecided.isEmpty()) {
            throw new SettingsException(
                    "Nothing is exported, since " + Wording.count(undecided.size(), "definition")
                            + " could leak or let a copy call another system:" + describe(undecided),
                    remedy(undecided.keySet()));
        }
    }

    private void select(SchemaObjects objects, List<ObjectId> absent, TypeSelection types, Catalog exported) {
        Map<ObjectId, String> findings = new LinkedHashMap<>();
        for (Omission omission : objects.omitted()) {
            omitted.add(excluded.matches(omission.id()) ? new Omission(omission.id(), EXCLUDED) : omission);
            absent.add(omission.id());
        }
        for (SchemaObject object : objects.carried()) {
            if (excluded.matches(object.id()) && !types.needed().contains(object.id())) {
                absent.add(object.id());
            } else {
                Definition definition =
                        new Definition(String.join(";\n", checks.ownStatements(object)), exported.engine());
                List<TableName> tables = dependencies.add(object, References.of(definition));
                if (!trusted.matches(object.id())) {
                    sensitiveData
                            .object(object.id(), definition, tables)
                            .ifPresent(found -> findings.put(object.id(), found));
                }
            }
        }
        absent.addAll(types.removed());
        dependencies.leaveOut(absent);
        dependencies.leaveOut(absent.isEmpty() ? List.of() : omitCallers(exported));
        for (SchemaObject object : objects.carried()) {
            ObjectId id = object.id();
            ObjectId cause = dependencies.cause(id).orElse(null);
            if (cause != null) {
                omitted.add(
                        new Omission(id, cause.equals(id) ? EXCLUDED : "needs " + cause + ", which is not exported"));
            } else if (findings.containsKey(id)) {
                undecided.put(id, findings.get(id));
            } else {
                carried.add(object);
            }
        }
    }

    /**
     * Returns the catalog without the excluded ones. A setting removes only an expression that could leak, so that a glob leaves tables
     * whole. One that an earlier run has already published does not stop the export.
     */
    private Catalog screenExpressions(Catalog definitions, @Nullable Catalog previous) {
        Map<ObjectId, String> expressions = CatalogExpressions.withTexts(definitions);
        Map<ObjectId, String> before = previous == null ? Map.of() : CatalogExpressions.withTexts(previous);
        known.addAll(expressions.keySet());
        Map<ObjectId, String> published = new LinkedHashMap<>();
        Set<ObjectId> dropped = new HashSet<>();
        expressions.forEach((id, text) -> sensitiveData
                .expression(id, text, definitions.engine())
                .ifPresent(finding -> {
                    if (excluded.matches(id) && !id.kind().equals(CatalogExpressions.LABELS)) {
                        dropped.add(id);
                        omitted.add(new Omission(id, EXCLUDED));
                    } else if (!trusted.matches(id)) {
                        (text.equals(before.get(id)) ? published : undecided).put(id, finding);
                    }
                }));
        if (!published.isEmpty()) {
            notes.add("These definitions could leak, and earlier runs already hold them:" + describe(published) + "\n"
                    + remedy(published.keySet()));
        }
        return CatalogExpressions.without(definitions, dropped);
    }

    /** Some engines list a sequence among their objects too, and then it has been named already. */
    private void noteTypes(TypeSelection types) {
        Set<ObjectId> named = omitted.stream().map(Omission::id).collect(toSet());
        types.removed().stream()
                .filter(id -> !named.contains(id))
                .forEach(id -> omitted.add(
                        new Omission(id, excluded.matches(id) ? EXCLUDED : "needs a type that is not exported")));
        ObjectPatterns byName = new ObjectPatterns(
                excluded.key(),
                excluded.patterns().stream().filter(pattern -> !pattern.glob()).toList());
        types.needed().stream()
                .filter(byName::matches)
                .forEach(
                        id -> notes.add("The " + id + " is exported despite excludedObjects, since a table needs it."));
    }

    /**
     * The parts of tables and domains that call a routine which is left out. They stay in the definitions, since a
     * target may have a function of its own by that name, and are named so that {@code verify} does not expect them.
     */
    private List<ObjectId> omitCallers(Catalog tables) {
        Map<ObjectId, String> expressions = CatalogExpressions.of(tables);
        List<ObjectId> callers = new ArrayList<>();
        expressions.forEach((id, text) -> dependencies
                .missingRoutine(id, References.of(new Definition(text, tables.engine())))
                .ifPresent(routine -> {
                    callers.add(id);
                    omitted.add(new Omission(id, "needs " + routine + ", which is not exported"));
                }));
        return callers;
    }

    /** The tables that are not exported, and the constraints and indexes that exported tables leave without. */
    private static List<ObjectId> absentParts(List<TableListing> all, Catalog source, Catalog exported) {
        List<ObjectId> absent = new ArrayList<>();
        all.stream()
                .filter(table -> exported.table(table.name()).isEmpty())
                .flatMap(ObjectSelection::ids)
                .forEach(absent::add);
        for (Table table : exported.tables()) {
            source.table(table.name()).orElseThrow().constraints().stream()
                    .filter(constraint -> table.constraints().stream()
                            .noneMatch(kept -> kept.kind() == constraint.kind()
                                    && kept.name().equals(constraint.name())))
                    .forEach(constraint -> absent.add(CatalogExpressions.id(table, constraint)));
        }
        return absent;
    }

    private static Stream<ObjectId> ids(TableListing table) {
        return Stream.concat(Stream.of(table.name()), table.partitions().stream())
                .map(name -> ObjectId.of(ObjectId.TABLE, name));
    }

    private static String describe(Map<ObjectId, String> findings) {
        return findings.entrySet().stream()
                .map(finding -> "\n  " + finding.getKey() + " " + finding.getValue())
                .collect(joining());
    }

    private String remedy(Set<ObjectId> ids) {
        Map<String, Long> uses =
                known.stream().map(id -> Map.entry(ObjectPatterns.name(id), id.kind())).collect(toSet()).stream()
                        .collect(groupingBy(Map.Entry::getKey, counting()));
        List<String> entries = ids.stream()
                .map(id -> ObjectPatterns.entry(id, uses.getOrDefault(ObjectPatterns.name(id), 0L) > 1))
                .toList();
        return "To leave them out, with all that depends on them, set" + line(excluded, entries)
                + "\nTo export them as they are, once you have read them, set" + line(trusted, entries);
    }

    private static String line(ObjectPatterns setting, List<String> added) {
        return Stream.concat(setting.patterns().stream().map(TablePattern::text), added.stream())
                .distinct()
                .collect(joining(", ", "\n  " + setting.key() + "=", ""));
    }
}
