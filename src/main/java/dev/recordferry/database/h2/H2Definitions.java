package dev.recordferry.database.h2;

import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.Attempts;
import dev.recordferry.database.Blocker;
import dev.recordferry.database.Definitions;
import dev.recordferry.database.RowsDoNotFit;
import dev.recordferry.database.Sql;
import dev.recordferry.database.Translator;
import dev.recordferry.model.Report;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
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
final class H2Definitions implements Definitions {
    private final Sql sql;
    private final H2Catalog catalog;
    private final H2Unfinished unfinished;
    private final Attempts attempts;
    private final String defaultSchema;
    private final List<H2Tightening> waiting = new ArrayList<>();
    private @Nullable Report completed;

    H2Definitions(Sql sql, H2Catalog catalog, H2Unfinished unfinished, Attempts attempts) {
        this.attempts = attempts;
        this.sql = sql;
        this.catalog = catalog;
        this.unfinished = unfinished;
        this.defaultSchema = H2Meta.texts(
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
    public Translator translator() {
        return new H2Translator(sql);
    }

    @Override
    public boolean prepare(Change change, Report report) {
        waiting.clear();
        Attempts.Noted noted = attempts.read();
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
        H2Ddl ddl = new H2Ddl(sql, H2Catalog.needs(change.source(), tables), defaultSchema, report);
        ddl.createNeeds(catalog);
        List<H2Alteration> alterations = new ArrayList<>();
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
            alterations.add(new H2Alteration(sql, catalog, ddl, was, wanted, resumed.contains(wanted.name())));
        }
        attempts.note(altered);
        alter(alterations, report);
        finished(names);
        return true;
    }

    /** With the columns that it has now, in their order, which is what a rename is inferred from. */
    private Table asAttemptsLeftIt(Table was, TableName name, Attempts.Noted noted) {
        Table actual = catalog.tables(List.of(name)).get(0);
        Table amended = noted.amend(was, actual);
        return amended.withColumns(actual.columnNames().stream()
                .flatMap(column -> amended.column(column).stream())
                .toList());
    }

    /** Each step is taken for all tables before the next, since foreign keys reach across them. */
    private void alter(List<H2Alteration> alterations, Report report) {
        Map<TableName, Table> before = catalog.tables();
        alterations.forEach(alteration -> alteration.renameColumns(before));
        Map<TableName, Table> renamed = catalog.tables();
        alterations.forEach(alteration -> alteration.dropOutdated(renamed, true));
        alterations.forEach(alteration -> alteration.dropOutdated(renamed, false));
        alterations.forEach(H2Alteration::changeColumns);
        Map<TableName, Table> changed = catalog.tables();
        alterations.stream()
                .flatMap(alteration -> alteration.tightenings(changed).stream())
                .sorted(Comparator.comparing(H2Tightening::rank))
                .forEachOrdered(step -> {
                    if (!step.attempt(sql, report)) {
                        waiting.add(step);
                    }
                });
    }

    @Override
    public void complete(Change change, Report report) {
        List<Blocker> blockers =
                waiting.stream().flatMap(step -> step.breach().get().stream()).toList();
        if (!blockers.isEmpty()) {
            throw new RowsDoNotFit(blockers, null);
        }
        attempts.forget();
        completed = report;
    }

    void afterCommit() {
        Report report = completed;
        completed = null;
        if (report == null) {
            return;
        }
        List<TableName> tables = waiting.stream().map(H2Tightening::table).toList();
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

    void forget() {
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
