package dev.recordferry.database.postgres.ddl;

import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.CopyWriter;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The tables that this transaction created. They are empty and have no constraints yet, so rows are copied straight in. */
public final class NewTables {
    private final ShadowTableLoader shadowTables;
    private final Set<TableName> created = ConcurrentHashMap.newKeySet();
    private final Map<TableName, Long> copied = new ConcurrentHashMap<>();
    private final Map<TableName, String> displaced = new HashMap<>();

    private SourceOrphans orphans = SourceOrphans.NONE;

    public NewTables(ShadowTableLoader shadowTables) {
        this.shadowTables = shadowTables;
    }

    public ShadowTableLoader shadowTables() {
        return shadowTables;
    }

    public void acceptOrphans(SourceOrphans accepted) {
        orphans = accepted;
    }

    /** Those that this transaction's foreign keys must let through. */
    public SourceOrphans orphans() {
        return orphans;
    }

    void created(TableName table) {
        created.add(table);
    }

    /** Whether it was there before this transaction, and still has all its rows. */
    public boolean isUnchanged(TableName table) {
        return !created.contains(table) && !displaced.containsKey(table);
    }

    /** Whether its rows can be copied in without a staging table. */
    public boolean acceptsDirectCopy(TableMapping destination) {
        return created.contains(destination.target().name())
                && destination.keep() == null
                && destination.missingParents().isEmpty()
                && destination.columns().keySet().stream().allMatch(destination::sameType)
                && !destination.writableColumns().isEmpty();
    }

    /** May be called from any thread. The transaction's own writer is used while holding {@code lock}. */
    public void copy(TableMapping destination, List<byte[]> lines, CopyWriter writer, Object lock) {
        TableName table = destination.target().name();
        if (shadowTables.has(table)) {
            shadowTables.copy(destination, lines);
        } else {
            synchronized (lock) {
                writer.load(destination, table, lines);
            }
        }
        copied.merge(table, (long) lines.size(), Long::sum);
    }

    /** Returns how many rows each new table got. */
    public Map<TableName, Long> finish(Report report) {
        shadowTables.finish(copied.keySet(), report);
        Map<TableName, Long> counts = new HashMap<>(copied);
        clear();
        return counts;
    }

    /** Records the temporary table with the rows of replaced partitions, which the writer inserts again. */
    void displaced(TableName table, String rows) {
        displaced.put(table, rows);
    }

    /** A FROM item for all rows of a table, including those displaced from its partitions. */
    public String allRows(Table table) {
        String rows = displaced.get(table.name());
        return rows == null
                ? Relations.ownRows(table)
                : "(SELECT * FROM " + Relations.ownRows(table) + " UNION ALL SELECT * FROM " + rows + ")";
    }

    public Map<TableName, String> displaced() {
        return Map.copyOf(displaced);
    }

    public void clear() {
        displaced.clear();
        created.clear();
        copied.clear();
    }
}
