package dev.recordferry.database.postgres.virtual;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.recordferry.database.VirtualTables;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.catalog.SchemaObjects.Omission;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds a snapshot's virtual tables, and gives the queries for their rows. */
public final class VirtualTableReader {
    private final Sql sql;
    private final Relations relations;
    private @Nullable ExportedObjects selected;
    private @Nullable String exportedObjects;

    public VirtualTableReader(Sql sql, Relations relations) {
        this.sql = sql;
        this.relations = relations;
    }

    public VirtualTables select(VirtualTables.Scope scope) {
        List<Table> tables = new ArrayList<>();
        List<Omission> omitted = new ArrayList<>();
        LargeObjectSelection largeObjects = new LargeObjectSelection(sql, relations, scope, omitted::add);
        selected = largeObjects.select();
        exportedObjects = selected.certain();
        if (scope.earlier().contains(VirtualTables.LARGE_OBJECTS) || largeObjects.selectsAny(selected.possible())) {
            tables.add(LargeObjects.TABLE);
        }
        ConfigurationSelection configuration = new ConfigurationSelection(sql, relations, scope, omitted::add);
        ConfigurationTable.all(sql).forEach(table -> configuration.select(table).ifPresent(tables::add));
        return new VirtualTables(tables, omitted);
    }

    /** Adds the large objects that the travelling rows of subsetted tables refer to. */
    public void extend(Function<Table, LineReader> rows) {
        if (selected != null) {
            exportedObjects = selected.inSubset(rows);
        }
    }

    /**
     * What follows FROM in a query for its rows. Without a {@link #select} before it, as in a target, the large objects
     * are those that importers maintain.
     */
    public String rows(Table table, @Nullable String where) {
        String rows = table.name().equals(VirtualTables.LARGE_OBJECTS)
                ? LargeObjects.pages(exportedObjects != null ? exportedObjects : importedObjects())
                : ConfigurationTable.find(sql, table.name())
                        .map(found -> found.usersRows("*"))
                        .orElseGet(() -> "SELECT " + Sql.join(table.columnNames(), name -> "NULL AS " + Sql.quote(name))
                                + " WHERE false");
        return "(" + rows + ") " + Sql.quote(table.name().name()) + (where == null ? "" : " WHERE (" + where + "\n)");
    }

    /** Throws if a large object that belongs to this export, and was in the last one, may no longer be read. */
    public void requireStillReadable(Predicate<byte[]> exportedBefore) {
        if (exportedObjects == null) {
            return;
        }
        List<String> lost = new ArrayList<>();
        sql.forEach(LargeObjectSelection.unreadable(exportedObjects), row -> {
            String oid = row.getString(1);
            if (lost.size() <= LargeObjectSelection.NAMED && exportedBefore.test((oid + "\t0").getBytes(UTF_8))) {
                lost.add(oid);
            }
        });
        if (!lost.isEmpty()) {
            throw new FerryException(
                    "The exporter's user may no longer read large objects that it has exported ("
                            + LargeObjectSelection.named(lost) + "), so the targets would lose them",
                    "To go on without them, run `export --restart`, and then `import --resync`. To keep them, have an"
                            + " administrator run in psql: " + LargeObjectSelection.grant(sql, lost));
        }
    }

    private String importedObjects() {
        return LargeObjects.findRegister(sql)
                .map(register -> "m.oid IN (SELECT loid FROM " + register + " WHERE NOT unlinked)")
                .orElse("false");
    }
}
