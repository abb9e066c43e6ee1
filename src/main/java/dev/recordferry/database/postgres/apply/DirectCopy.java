package dev.recordferry.database.postgres.apply;

import dev.recordferry.database.TableMapping;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.catalog.Relations;
import dev.recordferry.database.postgres.connection.CopyWriter;
import dev.recordferry.database.postgres.history.HistoryTriggers;
import dev.recordferry.model.Column;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Copies new rows straight into a table of a {@link BulkLoad}. Only those with the key of a row that it had before are
 * left to be staged.
 */
final class DirectCopy {
    /** The keys of the table's earlier rows are held in memory. */
    private static final int MOST_EARLIER_ROWS = 10_000;

    /**
     * What only staged rows can pass: a NOT VALID check, a trigger of row history, or a type that may round a value
     * although it has the same name at the source.
     */
    private static final String NEEDS_STAGING = """
            SELECT FROM pg_constraint WHERE conrelid = ANY (%1$s) AND NOT convalidated AND contype <> 'f'
            UNION ALL
            SELECT FROM pg_trigger WHERE tgrelid = ANY (%1$s) AND tgname = '%2$s'
            UNION ALL
            SELECT FROM pg_attribute JOIN pg_type own ON own.oid = atttypid JOIN pg_type t ON t.oid IN (own.oid, own.typelem)
            WHERE attrelid = ANY (%1$s) AND t.typtype NOT IN ('b', 'e') AND t.typnamespace <> 'pg_catalog'::regnamespace""";

    private final TableMapping destination;
    private final String earlierRows;
    private final Set<ByteBuffer> earlierKeys = new HashSet<>();
    private final Layout layout;
    private long copied;

    DirectCopy(Sql sql, TableMapping destination, int number) {
        this.destination = destination;
        this.earlierRows = "pg_temp.recordferry_earlier_" + number;
        this.layout = Layout.ofRows(destination.source());
        sql.run("CREATE TEMPORARY TABLE " + earlierRows + " ON COMMIT DROP AS SELECT * FROM "
                + Relations.ownRows(destination.target()));
        sql.forEach(
                "SELECT " + PostgresWriter.texts(destination.keyColumns(), "") + " FROM " + earlierRows,
                row -> earlierKeys.add(ByteBuffer.wrap(Lines.join(Sql.values(row, 1)))));
    }

    /** Whether COPY stores what applying the staged rows would. The table must be locked. */
    static boolean isPossible(TargetTables tables, TableMapping destination) {
        String oids = Relations.oids(
                tables.withPartitions(List.of(destination.target().name())));
        List<Column> key = destination.keyColumns();
        boolean canonical = key.stream().allMatch(Column::hasCanonicalText);
        // Keys that differ only in their text must at least fail as duplicates.
        boolean unique =
                destination.target().key().equals(key.stream().map(Column::name).toList());
        int mostRows = canonical && !key.isEmpty() ? MOST_EARLIER_ROWS : 0;
        return destination.keep() == null
                && destination.missingParents().isEmpty()
                && destination.fills().isEmpty()
                && destination.columns().keySet().stream().allMatch(destination::sameType)
                && !destination.writableColumns().isEmpty()
                && key.stream().noneMatch(Column::nullable)
                && (canonical || unique)
                && !tables.sql().exists(NEEDS_STAGING.formatted(oids, HistoryTriggers.ROWS))
                && BulkLoad.hasAtMost(tables.sql(), destination, mostRows);
    }

    /** Returns the lines that concern earlier rows. Other deletes have nothing to delete. */
    List<byte[]> copyNew(Operation operation, List<byte[]> lines, CopyWriter writer) {
        List<byte[]> earlier = new ArrayList<>();
        List<byte[]> added = lines;
        if (!earlierKeys.isEmpty()) {
            added = new ArrayList<>(lines.size());
            for (byte[] line : lines) {
                byte[] key = operation == Operation.DELETE ? line : layout.keyOf(line);
                (earlierKeys.contains(ByteBuffer.wrap(key)) ? earlier : added).add(line);
            }
        }
        if (operation == Operation.UPSERT && !added.isEmpty()) {
            writer.load(destination, destination.target().name(), added);
            copied += added.size();
        }
        return earlier;
    }

    /** A temporary table with the rows that the table had before. */
    String earlierRows() {
        return earlierRows;
    }

    long copied() {
        return copied;
    }
}
