package dev.recordferry.database.postgres;

import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.Destination;
import dev.recordferry.database.Sql;
import dev.recordferry.model.Column;
import dev.recordferry.model.Report;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The tables that this transaction created. They are empty and have no constraints yet, so rows are copied straight in. */
final class NewTables {
    private final AsideLoad aside;
    private final Set<TableName> created = ConcurrentHashMap.newKeySet();
    private final Map<TableName, LongAdder> copied = new ConcurrentHashMap<>();
    private final Map<TableName, String> displaced = new HashMap<>();

    NewTables(AsideLoad aside) {
        this.aside = aside;
    }

    AsideLoad aside() {
        return aside;
    }

    void created(TableName table) {
        created.add(table);
    }

    /** Whether rows for it need no staging. */
    boolean takes(Destination destination) {
        return created.contains(destination.target().name())
                && destination.keep() == null
                && destination.missingParents().isEmpty()
                && destination.columns().keySet().stream().allMatch(destination::sameType)
                && !writable(destination).isEmpty();
    }

    /** From any thread. The transaction's own channel is used under its guard. */
    void copy(Destination destination, List<byte[]> lines, CopyChannel channel, Object guard) {
        TableName table = destination.target().name();
        Map<String, Column> columns = writable(destination);
        String list =
                " (" + Sql.quote(columns.values().stream().map(Column::name).toList()) + ")";
        int[] positions = CopyChannel.positions(destination.source(), columns.keySet());
        if (aside.has(table)) {
            aside.copy(table, list, lines, positions);
        } else {
            synchronized (guard) {
                channel.send(Sql.quote(table) + list, lines, positions);
            }
        }
        copied.computeIfAbsent(table, first -> new LongAdder()).add(lines.size());
    }

    /** Returns how many rows each new table got. */
    Map<TableName, Long> finish(Report report) {
        aside.finish(report);
        Map<TableName, Long> counts = copied.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().sum()));
        forget();
        return counts;
    }

    /** Notes the temporary table with rows whose partitions were replaced, for the writer to put back. */
    void displaced(TableName table, String rows) {
        displaced.put(table, rows);
    }

    /** All rows of a table for a FROM clause, those that wait to be put back too. */
    String allRows(Table table) {
        String rows = displaced.get(table.name());
        return rows == null
                ? Stage.own(table)
                : "(SELECT * FROM " + Stage.own(table) + " UNION ALL SELECT * FROM " + rows + ")";
    }

    Map<TableName, String> displaced() {
        return Map.copyOf(displaced);
    }

    void forget() {
        displaced.clear();
        created.clear();
        copied.clear();
    }

    private static Map<String, Column> writable(Destination destination) {
        Map<String, Column> columns = new LinkedHashMap<>(destination.columns());
        columns.values().removeIf(column -> column.generated() != null);
        return columns;
    }
}
