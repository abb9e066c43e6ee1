package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.KeepRules;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.SourceOrphans;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.VirtualTables;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.postgres.connection.CopyWriter;
import dev.recordferry.database.postgres.connection.EncodingCheck;
import dev.recordferry.database.postgres.connection.StallWatch;
import dev.recordferry.database.postgres.ddl.NewTables;
import dev.recordferry.database.postgres.ddl.NotValidKeys;
import dev.recordferry.database.postgres.read.ComparedRows;
import dev.recordferry.database.postgres.types.NotValidDomainChecks;
import dev.recordferry.database.postgres.virtual.VirtualTableWriter;
import dev.recordferry.database.write.WriteCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stages rows with COPY, and applies them with a {@link ChangeApplier}. Those for new tables, and most of a {@link
 * BulkLoad}, are copied straight in. Only shadow tables use other connections.
 */
public final class PostgresWriter implements RowWriter {
    private static final int KEYS_AT_ONCE = 10_000;

    private final Sql sql;
    private final NewTables newTables;
    private final CopyWriter copyWriter;
    private final Map<TableName, StagingTable> stages = new LinkedHashMap<>();
    private final VirtualTableWriter virtual;
    private final EncodingCheck encoding;
    private TriggerSuspension triggers;
    private volatile @Nullable BulkLoad bulk;
    private @Nullable StallWatch stalls;
    private @Nullable KeepRules keepRules;
    private int numbers;
    private boolean pathIsSet;

    public PostgresWriter(Sql sql, NewTables newTables, VirtualTableWriter virtual) {
        this.sql = sql;
        this.newTables = newTables;
        this.copyWriter = new CopyWriter(sql, false);
        this.virtual = virtual;
        this.encoding = new EncodingCheck(sql, copyWriter);
        this.triggers = new TriggerSuspension(sql);
    }

    @Override
    public synchronized void registerTable(TableMapping destination) {
        stageOf(destination);
    }

    @Override
    public synchronized void allowBulkLoad(Map<TableMapping, Long> records, Report report) {
        if (records.values().stream().mapToLong(Long::longValue).sum() >= RowWriter.bulkRows()) {
            prepareForQuery();
            Map<TableMapping, Long> existing = new HashMap<>(records);
            existing.replaceAll(
                    (table, rows) -> newTables.isUnchanged(table.target().name()) ? rows : 0);
            bulk = BulkLoad.begin(sql, existing, triggers, report).orElse(null);
            stalls = bulk == null || bulk.stagesAllRows()
                    ? null
                    : new StallWatch(sql, copyWriter, this, BulkLoadAbandoned::new);
        }
    }

    @Override
    public Optional<String> bulkLoadFailure(Throwable failure) {
        BulkLoad load = bulk;
        return load == null ? Optional.empty() : load.reasonToStartOver(failure);
    }

    private Optional<DirectCopy> directCopy(TableName table) {
        return Optional.ofNullable(bulk).flatMap(load -> load.directCopy(table));
    }

    @Override
    public void stage(TableMapping destination, Operation operation, List<byte[]> given) {
        List<byte[]> lines = encoding.needed() ? storable(destination, operation, given) : given;
        if (operation == Operation.UPSERT && newTables.acceptsDirectCopy(destination)) {
            newTables.copy(destination, lines, copyWriter, this);
            return;
        }
        synchronized (this) {
            noteProgress();
            List<byte[]> rest = directCopy(destination.target().name())
                    .map(direct -> direct.copyNew(operation, lines, copyWriter))
                    .orElse(lines);
            if (isVirtual(destination)) {
                virtual.stage(destination, operation, lines, copyWriter);
            } else if (!rest.isEmpty()) {
                stageOf(destination).add(operation, rest, copyWriter);
            }
        }
    }

    private synchronized List<byte[]> storable(TableMapping destination, Operation operation, List<byte[]> lines) {
        return encoding.storable(destination, operation, lines);
    }

    private static boolean isVirtual(TableMapping destination) {
        return VirtualTables.isVirtual(destination.target().name());
    }

    @Override
    public synchronized void stageClearing(TableMapping destination) {
        if (isVirtual(destination)) {
            virtual.stageClearing(destination, copyWriter);
        } else if (!newTables.acceptsDirectCopy(destination)
                && directCopy(destination.target().name()).isEmpty()) {
            stageOf(destination).clear();
        }
    }

    @Override
    public synchronized Map<TableName, Counts> apply(boolean sourceWins, Report report) {
        close();
        prepareForQuery();
        WriteCounts totals = new WriteCounts();
        virtual.applyUpserts(sourceWins, totals, report);
        Map<TableName, String> repartitioned = newTables.displaced();
        newTables.finish(report).forEach(totals::inserted);
        SourceOrphans orphans = newTables.orphans();
        boolean staged = keepRules != null
                || !repartitioned.isEmpty()
                || stages.values().stream().anyMatch(StagingTable::writes);
        BulkLoad afterStaging = bulk != null && bulk.stagesAllRows() ? bulk : null;
        Runnable applyStaged = () -> {
            if (staged) {
                ChangeApplier applier = new ChangeApplier(
                        TargetTables.read(sql, stages), triggers, totals, sourceWins, orphans, report);
                NotValidDomainChecks.suspendDuring(sql, () -> applier.run(repartitioned, keepRules, afterStaging));
            }
        };
        Optional.ofNullable(bulk)
                .filter(load -> !load.stagesAllRows())
                .ifPresentOrElse(load -> load.finish(applyStaged, totals, report), applyStaged);
        if (staged || bulk != null) {
            new NotValidKeys(sql, orphans, report).validate(totals.counts().keySet());
        }
        bulk = null;
        triggers.restore();
        virtual.applyDeletes(totals);
        stages.values().forEach(StagingTable::drop);
        stages.clear();
        return totals.counts();
    }

    @Override
    public synchronized void acceptOrphans(SourceOrphans accepted) {
        newTables.acceptOrphans(accepted);
    }

    @Override
    public synchronized void followKeptRows(KeepRules rules) {
        keepRules = rules;
    }

    @Override
    public synchronized long countRows(Table target) {
        return sql.about(target.name()).number("SELECT count(*) FROM " + Relations.ownRows(target));
    }

    @Override
    public synchronized boolean hasRows(Table target) {
        if (VirtualTables.isVirtual(target.name())) {
            return false;
        }
        prepareForQuery();
        triggers.bypassRowSecurity(target.name());
        return sql.about(target.name()).exists("SELECT FROM " + Relations.ownRows(target));
    }

    @Override
    public synchronized LineReader keys(TableMapping destination) {
        prepareForQuery();
        TableName table = destination.target().name();
        String cursor = "recordferry_keys_" + ++numbers;
        String query = isVirtual(destination) ? virtual.keys(destination) : keysQuery(destination);
        sql.about(table).run("DECLARE " + cursor + " NO SCROLL CURSOR FOR " + query);
        return new LineReader() {
            private Iterator<byte[]> page = Collections.emptyIterator();
            private boolean ended;

            @Override
            public byte @Nullable [] next() {
                if (!page.hasNext() && !ended) {
                    page = fetch(table, cursor).iterator();
                    ended = !page.hasNext();
                }
                return ended ? null : page.next();
            }
        };
    }

    @Override
    public synchronized boolean readRows(TableMapping destination, Consumer<byte[]> each) {
        TableName table = destination.target().name();
        if (!newTables.isUnchanged(table) || directCopy(table).isPresent()) {
            return false;
        }
        prepareForQuery();
        ComparedRows rows = new ComparedRows(sql.about(table), destination);
        if (!rows.areReliable()) {
            return false;
        }
        triggers.bypassRowSecurity(table);
        rows.forEach(each);
        noteProgress();
        return true;
    }

    private String keysQuery(TableMapping destination) {
        TableName table = destination.target().name();
        triggers.bypassRowSecurity(table);
        String rows = earlierRows(destination.target()) + " " + Sql.quote(table.name());
        String notKept = destination.keep() == null ? "" : " WHERE (" + destination.keep() + "\n) IS NOT TRUE";
        return "SELECT " + texts(destination.keyColumns(), "") + " FROM " + rows + notKept;
    }

    /** A FROM item for the rows that a table had before this import. */
    private String earlierRows(Table target) {
        return directCopy(target.name()).map(DirectCopy::earlierRows).orElseGet(() -> newTables.allRows(target));
    }

    /** Closes the cursor at its end: a table with one open cannot have its triggers disabled. */
    private synchronized List<byte[]> fetch(TableName table, String cursor) {
        copyWriter.end();
        List<byte[]> lines = sql.about(table)
                .list("FETCH " + KEYS_AT_ONCE + " FROM " + cursor, row -> Lines.join(Sql.values(row, 1)));
        if (lines.isEmpty()) {
            sql.run("CLOSE " + cursor);
        }
        return lines;
    }

    @Override
    public synchronized List<Optional<byte[]>> current(TableMapping destination, List<byte[]> keys) {
        List<Optional<byte[]>> rows = new ArrayList<>(Collections.nCopies(keys.size(), Optional.empty()));
        List<Column> key = destination.keyColumns();
        if (keys.isEmpty() || key.isEmpty() || isVirtual(destination) || newTables.acceptsDirectCopy(destination)) {
            return rows;
        }
        prepareForQuery();
        triggers.bypassRowSecurity(destination.target().name());
        String wanted = Sql.join(keys.size(), i -> "(" + i + ", " + literals(keys.get(i)) + ")");
        String join = Sql.allOf(
                key.size(),
                i -> "t." + Sql.quote(key.get(i).name()) + " = CAST(k.column" + (i + 2) + " AS "
                        + key.get(i).type().sql() + ")");
        String query = "SELECT k.column1, " + texts(destination.target().columns(), "t.") + " FROM (VALUES " + wanted
                + ") k JOIN " + earlierRows(destination.target()) + " t ON " + join;
        sql.about(destination.target().name())
                .forEach(query, row -> rows.set(row.getInt(1), Optional.of(Lines.join(Sql.values(row, 2)))));
        return rows;
    }

    /** Ends what runs in the background. */
    public synchronized void close() {
        if (stalls != null) {
            stalls.close();
        }
    }

    /** Before a commit: enables again whatever was disabled. */
    public synchronized void endTransaction() {
        acceptOrphans(SourceOrphans.NONE);
        copyWriter.end();
        triggers.restore();
    }

    /** Before a rollback. */
    public synchronized void discard() {
        close();
        bulk = null;
        stalls = null;
        copyWriter.abandon();
        acceptOrphans(SourceOrphans.NONE);
        virtual.discard();
        stages.clear();
        triggers = new TriggerSuspension(sql);
        pathIsSet = false;
    }

    private StagingTable stageOf(TableMapping destination) {
        return stages.computeIfAbsent(
                destination.target().name(), name -> new StagingTable(sql, destination, ++numbers));
    }

    private void noteProgress() {
        if (stalls != null) {
            stalls.progress();
        }
    }

    private void prepareForQuery() {
        noteProgress();
        copyWriter.end();
        if (!pathIsSet) {
            sql.run(Connections.EXTENSIONS_ON_PATH);
            pathIsSet = true;
        }
    }

    private static String literals(byte[] line) {
        return Sql.join(Lines.split(line), value -> value == null ? "NULL" : Sql.literal(value));
    }

    /** Each value in the text form that COPY uses; a cast to text differs for some types. */
    static String texts(List<Column> columns, String alias) {
        String text = "CASE WHEN num_nulls(%1$s) = 0 THEN concat(%1$s) END";
        return Sql.join(columns, column -> text.formatted(alias + Sql.quote(column.name())));
    }
}
