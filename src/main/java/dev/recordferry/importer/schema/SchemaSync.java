package dev.recordferry.importer.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.TargetSchema;
import dev.recordferry.importer.plan.ColumnMapping;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.ImportPlan;
import dev.recordferry.importer.plan.ImporterState;
import dev.recordferry.importer.plan.TableImport;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Digest;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.stream.codec.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the target's tables ready for the rows, as far as they are the importer's to make. */
public final class SchemaSync {
    /** From this many rows on, a new table is worth loading aside, on several connections. */
    private static final long BULK_ROWS = 50_000;

    private final ImportContext mirror;
    private final ImportPlan plan;
    private final TargetSchema definitions;
    private final ColumnMapping mapping;
    private final String digest;

    /** Tables that it created and the source no longer has. Their references would hold up deletes, so they go. */
    private final Map<TableName, Table> orphaned = new HashMap<>();

    private final TargetSchema.@Nullable Change change;

    public SchemaSync(ImportContext mirror, ImportPlan plan, TargetSchema definitions, boolean dryRun) {
        this.mirror = mirror;
        this.plan = plan;
        this.definitions = definitions;
        this.mapping = new ColumnMapping(mirror.settings(), plan.newest().catalog(), definitions.engine());
        Catalog source = plan.translation().catalog();
        this.digest = Digest.of(Json.write(source.definitions()));
        if (!plan.createsTables()) {
            plan.tables().stream()
                    .filter(table -> table.existing().isEmpty())
                    .forEach(table -> mapping.missingTable(table.targetName()));
        }
        for (TableImport table : plan.tables()) {
            if (table.existing().isPresent() && !(table.own() && plan.createsTables())) {
                table.sendTo(
                        mapping.destination(table.source(), table.existing().get(), plan.translation()));
            }
        }
        mapping.requireSound();
        this.change = plan.createsTables() ? change(source, dryRun) : null;
    }

    private TargetSchema.@Nullable Change change(Catalog source, boolean dryRun) {
        Set<TableName> create = new TreeSet<>();
        List<Table> follow = new ArrayList<>();
        Map<TableName, Long> bulk = new HashMap<>();
        List<Table> wanted = new ArrayList<>();
        boolean anyNew = plan.tables().stream()
                .anyMatch(table -> table.own()
                        && (table.note() == null
                                || !table.definition().equals(table.note().created())
                                || table.need().loading()));
        for (TableImport table : plan.tables()) {
            ImporterState.TableNote note = table.note();
            Table applied = note == null ? null : note.created();
            wanted.add(table.definition());
            if (table.existing().isEmpty()) {
                create.add(table.definition().name());
                if (table.records() >= BULK_ROWS
                        && plan.newest().catalog().engine().equals(definitions.engine())
                        && !dryRun
                        && mirror.settings().batchSize() == null
                        && !mapping.hasRules(table.source())) {
                    bulk.put(table.source().name(), table.records());
                }
            } else if (applied != null
                    && (table.need().loading()
                            || definitions.followsAll()
                            || definitions.needsRepair(applied)
                            || !applied.equals(table.definition())
                            || (anyNew && !applied.foreignKeys().isEmpty()))) {
                // A new or changed table may be the parent that one of this table's references has to be made for.
                follow.add(applied);
            }
        }
        Set<TableName> existing = plan.position().tables().stream().anyMatch(this::isOrphan)
                ? definitions.tables().stream().map(Table::name).collect(toSet())
                : Set.of();
        for (ImporterState.TableNote note : plan.position().tables()) {
            if (isOrphan(note) && existing.contains(plan.translation().nameOf(note.name()))) {
                Table applied = requireNonNull(note.created());
                orphaned.put(note.name(), applied.withoutForeignKeys());
                wanted.add(applied.withoutForeignKeys());
                follow.add(applied);
            }
        }
        // An engine whose DDL commits may have some left to finish from an import that died after its commit.
        if (create.isEmpty()
                && follow.isEmpty()
                && digest.equals(plan.position().definitions())
                && definitions.transactional()) {
            return null;
        }
        return new TargetSchema.Change(
                source.withTables(wanted),
                create,
                follow,
                bulk,
                dryRun,
                mirror.settings().pipeline().jobs());
    }

    private boolean isOrphan(ImporterState.TableNote note) {
        return note.created() != null
                && !note.created().foreignKeys().isEmpty()
                && plan.newest().departed().contains(note.name());
    }

    public boolean changesAnything() {
        return change != null && !(change.create().isEmpty() && change.follow().isEmpty());
    }

    /** Returns false if a dry run cannot go on to the rows. */
    public boolean prepare() {
        if (plan.createsTables()) {
            plan.tables().forEach(this::tellWhatIsLeftOut);
        }
        if (change != null && !definitions.prepare(change, mirror.report())) {
            return false;
        }
        if (plan.createsTables()) {
            Map<TableName, Table> now = change == null
                    ? Map.of()
                    : definitions.tables().stream().collect(toMap(Table::name, table -> table));
            for (TableImport table : plan.tables()) {
                if (table.own()) {
                    Table target = change == null
                            ? table.existing().orElseThrow()
                            : requireNonNull(now.get(table.targetName()));
                    table.sendTo(mapping.destination(
                            table.source(),
                            change == null ? target : withComingForeignKeys(target, table.definition()),
                            plan.translation()));
                }
            }
            mapping.requireSound();
        }
        return true;
    }

    private void tellWhatIsLeftOut(TableImport table) {
        List<String> leftOut = plan.translation().leftOut(table.source());
        ImporterState.TableNote note = table.note();
        if (table.own()
                && !leftOut.isEmpty()
                && (note == null || note.loading() || !table.definition().equals(note.created()))) {
            mirror.report().line("Not translated for " + table.targetName() + ": " + String.join(", ", leftOut) + ".");
        }
    }

    private static Table withComingForeignKeys(Table target, Table source) {
        Set<String> names = target.foreignKeys().stream().map(Constraint::name).collect(toSet());
        return target.withConstraints(Stream.concat(
                        target.constraints().stream(),
                        source.foreignKeys().stream().filter(key -> !names.contains(key.name())))
                .toList());
    }

    /** Whether a table that is there has to change, which may take some of its constraints away until the end. */
    public boolean altersTables() {
        return change != null && !Set.copyOf(change.source().tables()).containsAll(change.follow());
    }

    public void completeEarly() {
        if (change != null) {
            definitions.completeEarly(change);
        }
    }

    public void complete() {
        if (change != null) {
            definitions.complete(change, mirror.report());
        }
    }

    /** What the ledger should say was last applied. */
    public @Nullable String digest() {
        return plan.createsTables() ? digest : null;
    }

    public ImporterState.TableNote updated(ImporterState.TableNote note) {
        return orphaned.containsKey(note.name()) ? note.defined(orphaned.get(note.name())) : note;
    }
}
