package dev.recordferry.database.mysql;

import static java.util.Objects.requireNonNull;

import dev.recordferry.database.Sql;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The target's tables as an import sees them: with those that are still hidden, and the foreign keys that are to come. */
final class TargetTables {
    private final Sql sql;
    private final HiddenTables hidden;
    private final List<Link> coming = new ArrayList<>();
    private @Nullable Map<TableName, TableCatalog.Found> known;
    private @Nullable List<Link> links;

    TargetTables(Sql sql, HiddenTables hidden) {
        this.sql = sql;
        this.hidden = hidden;
    }

    /** To be called after DDL. */
    void forget() {
        known = null;
        links = null;
    }

    synchronized Map<TableName, TableCatalog.Found> all() {
        if (known == null) {
            Map<TableName, TableCatalog.Found> found = new TreeMap<>();
            Stream.concat(new TableCatalog(sql).names().stream(), hidden.names().stream())
                    .filter(name -> !name.name().startsWith(HiddenTables.PREFIX))
                    .forEach(name -> found.put(name, read(name)));
            known = found;
        }
        return known;
    }

    /** As it is at this moment. */
    TableCatalog.Found read(TableName name) {
        return new TableCatalog(sql).read(name, hidden.storedAs(name));
    }

    Place place(TableName name) {
        return new Place(requireNonNull(all().get(name)).table(), hidden.storedAs(name));
    }

    /** Its name in a statement, also for a table of another database. */
    String stored(TableName name) {
        return name.schema().isEmpty() ? Sql.quote(hidden.storedAs(name)) : Sql.quote(name);
    }

    /** A foreign key that is added after the commit, and holds for the rows already. */
    void expect(Link link) {
        coming.add(link);
        links = null;
    }

    List<Link> linksTo(TableName parent) {
        return links().stream().filter(link -> link.parent().equals(parent)).toList();
    }

    List<Link> linksFrom(TableName child) {
        return links().stream().filter(link -> link.child().equals(child)).toList();
    }

    private List<Link> links() {
        if (links == null) {
            Set<Link> found = new LinkedHashSet<>(coming);
            all().forEach((name, table) -> table.table().foreignKeys().forEach(key -> found.add(Link.of(name, key))));
            found.addAll(linksFromOutside());
            links = List.copyOf(found);
        }
        return links;
    }

    /** An import never changes another database, so whatever their rules are, these keep their parents. */
    private Collection<Link> linksFromOutside() {
        Map<List<String>, Link> found = new LinkedHashMap<>();
        sql.list("""
                SELECT table_schema, table_name, constraint_name, column_name, referenced_table_name, referenced_column_name
                FROM information_schema.key_column_usage
                WHERE referenced_table_schema = DATABASE() AND table_schema <> DATABASE() ORDER BY ordinal_position""", row -> {
            Link empty = new Link(
                    new TableName(row.getString(1), row.getString(2)),
                    new ArrayList<>(),
                    new TableName("", row.getString(5)),
                    new ArrayList<>(),
                    Link.Rule.RESTRICT,
                    Link.Rule.RESTRICT);
            Link link =
                    found.computeIfAbsent(List.of(row.getString(1), row.getString(2), row.getString(3)), name -> empty);
            link.columns().add(row.getString(4));
            link.referenced().add(row.getString(6));
            return link;
        });
        return found.values();
    }
}
