package dev.recordferry.database.h2.ddl;

import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.DdlTranslator;
import dev.recordferry.database.TargetSchema;
import dev.recordferry.database.Violation;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.h2.H2Database;
import dev.recordferry.database.h2.catalog.InformationSchema;
import dev.recordferry.database.h2.catalog.TableCatalog;
import dev.recordferry.database.jdbc.DdlJournal;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a target's definitions follow the source's. DDL commits, so all that can be is done before the rows. What the
 * old rows stand in the way of is checked by queries after the new ones, and done after the commit.
 */
public final class H2Schema implements TargetSchema {
    private final Sql sql;
    private final TableCatalog catalog;
    private final PendingDdl unfinished;
    private final DdlJournal attempts;
    private final String defaultSchema;
    private final List<RestrictiveChange> waiting = new ArrayList<>();
    private @Nullable Report completed;

    public H2Schema(Sql sql, TableCatalog catalog, PendingDdl unfinished, DdlJournal attempts) {
        this.attempts = attempts;
        this.sql = sql;
        this.catalog = catalog;
        this.unfinished = unfinished;
        this.defaultSchema = InformationSchema.texts(
                        sql,
                        "SELECT SCHEMA_NAME FROM INFORMATION_SCHEMA.SCHEMATA"
                                + " WHERE UPPER(SCHEMA_NAME) = 'PUBLIC' ORDER BY 1")
                .get(0);
    }

    @Override
    public String engine() {
        return H2Database.ENGINE;
    }

    @Override
    public boolean transactional() {
        return false;
    }

    @Override
    public List<Table> tables() {
        return List.copyOf(catalog.tables().values());
    }

    @Override
    public TableName nameFor(TableName source, String sourceEngine) {
        return source.inDefaultSchema() ? new TableName(defaultSchema, source.name()) : source;
    }

    @Override
    public DdlTranslator translator() {
        return new H2Translator(sql);
    }

    @Override
    public boolean prepare(Change change, Report report) {
        waiting.clear();
        DdlJournal.Noted noted = attempts.read();
        List<TableName> existing = catalog.names();
        Set<TableName> resumed = new HashSet<>(unfinished.all());
        existing.stream().filter(noted::has).forEach(resumed::add);
        Map<TableName, Table> applied = change.follow().stream().collect(toMap(Table::name, table -> table));
        List<Table> tables = change.source().tables().stream()
                .filter(table -> change.create().contains(table.name())
                        || (existing.contains(here(table.name()))
                                && (applied.containsKey(table.name()) || resumed.contains(here(table.name())))))
                .toList();
        if (change.dryRun()) {
            tables.forEach(table -> report.line(
                    (existing.contains(here(table.name())) ? "Would alter " : "Would create ") + table.name() + "."));
            return tables.isEmpty();
        }
        if (tables.isEmpty()) {
            return true;
        }
        List<TableName> names = tables.stream().map(table -> here(table.name())).toList();
        unfinished.add(names);
        TableDdl ddl = new TableDdl(sql, TableCatalog.needs(change.source(), tables), defaultSchema, report);
        ddl.createNeeds(catalog);
        List<TableAlteration> alterations = new ArrayList<>();
        List<Table> altered = new ArrayList<>();
        for (Table source : tables) {
            Table wanted = ddl.localize(source);
            Table last = applied.get(source.name());
            Table was = last == null ? Table.of(wanted.name(), List.of(), List.of()) : ddl.respell(last);
            if (!existing.contains(wanted.name())) {
                ddl.createTable(wanted);
            } else {
                altered.add(wanted);
                if (noted.has(wanted.name())) {
                    was = asAttemptsLeftIt(was, wanted.name(), noted);
                }
            }
            alterations.add(new TableAlteration(sql, catalog, ddl, was, wanted, resumed.contains(wanted.name())));
        }
        attempts.note(altered);
        alter(alterations, report);
        finished(names);
        return true;
    }

    /** With the columns that it has now, in their order, which is what a rename is inferred from. */
    private Table asAttemptsLeftIt(Table was, TableName name, DdlJournal.Noted noted) {
        Table actual = catalog.tables(List.of(name)).get(0);
        Table amended = noted.amend(was, actual);
        return amended.withColumns(actual.columnNames().stream()
                .flatMap(column -> amended.column(column).stream())
                .toList());
    }

    /** Each step is taken for all tables before the next, since foreign keys reach across them. */
    private void alter(List<TableAlteration> alterations, Report report) {
        Map<TableName, Table> before = catalog.tables();
        alterations.forEach(alteration -> alteration.renameColumns(before));
        Map<TableName, Table> renamed = catalog.tables();
        alterations.forEach(alteration -> alteration.dropOutdated(renamed, true));
        alterations.forEach(alteration -> alteration.dropOutdated(renamed, false));
        alterations.forEach(TableAlteration::changeColumns);
        Map<TableName, Table> changed = catalog.tables();
        alterations.stream()
                .flatMap(alteration -> alteration.tightenings(changed).stream())
                .sorted(Comparator.comparing(RestrictiveChange::rank))
                .forEachOrdered(step -> {
                    if (!step.attempt(sql, report)) {
                        waiting.add(step);
                    }
                });
    }

    @Override
    public void complete(Change change, Report report) {
        List<Violation> blockers =
                waiting.stream().flatMap(step -> step.breach().get().stream()).toList();
        if (!blockers.isEmpty()) {
            throw new ViolationsException(blockers, null);
        }
        attempts.forget();
        completed = report;
    }

    public void afterCommit() {
        Report report = completed;
        completed = null;
        if (report == null) {
            return;
        }
        List<TableName> tables = waiting.stream().map(RestrictiveChange::table).toList();
        try {
            waiting.removeIf(step -> step.attempt(sql, report));
            waiting.forEach(step -> report.line("Cannot yet add " + step.what() + " to " + step.table()
                    + ", whose rows do not allow it. The next import tries again."));
            finished(tables);
        } catch (Sql.Failed e) {
            report.line("The rows are imported, but the next import must finish their tables. " + e.getMessage());
        }
        waiting.clear();
    }

    public void forget() {
        completed = null;
    }

    private void finished(List<TableName> tables) {
        unfinished.remove(tables.stream()
                .filter(table -> waiting.stream().noneMatch(step -> step.table().equals(table)))
                .toList());
    }

    private TableName here(TableName source) {
        return nameFor(source, H2Database.ENGINE);
    }
}
