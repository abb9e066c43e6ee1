package dev.recordferry.importer.load;

import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.importer.plan.PendingFile;
import dev.recordferry.importer.plan.PlannedTable;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The digests of a target table's rows, by which a resync or a resent table leaves out the rows that already match.
 * Rows are compared as they come out of the route, with the table as this import has altered it.
 *
 * <p>The writer takes a row that is left out for one of the target's own. That makes a difference only if a cascade or
 * a conflict reaches the row, and then the import starts over and stages every row. A matching row is not locked: a
 * session that changes it meanwhile has the effect of one that does so after the commit.
 */
public final class MatchingRows {
    /** A system property with which tests change from how many rows on a table is compared. */
    public static final String FROM_ROWS = "recordferry.compareFromRows";

    /** The result might have been another with all rows staged. */
    public static final class AllRowsNeeded extends FerryException {
        private static final long serialVersionUID = 1L;

        AllRowsNeeded(TableName table) {
            super("The changes may affect rows of " + table + " that were left out because they match", "");
        }
    }

    private final TableName table;
    private final DigestSet digests;
    private final long targetRows;

    /** The fields of a source row that are written; null for all. */
    private final int @Nullable [] positions;

    private final AtomicLong matched = new AtomicLong();
    private volatile boolean keysChanged;

    private MatchingRows(TableMapping mapping, DigestSet digests, long targetRows) {
        this.table = mapping.target().name();
        this.digests = digests;
        this.targetRows = targetRows;
        this.positions = mapping.columns().size() == mapping.source().columns().size() ? null : mapping.positions();
    }

    /** Reads the target's table, if all its rows are coming and a comparison is reliable. */
    static Optional<MatchingRows> read(PlannedTable plan, TableMapping mapping, RowWriter writer, Scratch scratch) {
        if (!(plan.replaced() || plan.backlog().resent())
                || plan.existing().isEmpty()
                || plan.records() < Long.getLong(FROM_ROWS, 1_000)
                || plan.virtual()
                || !mapping.missingParents().isEmpty()
                || !hasSameValues(mapping)
                || !hasSameKey(mapping)
                || mayDeleteAnEqualKey(plan, mapping)) {
            return Optional.empty();
        }
        DigestSet digests = new DigestSet(scratch, plan.records());
        DigestSet.BatchAdder adder = digests.batchAdder();
        AtomicLong rows = new AtomicLong();
        boolean read = writer.readRows(mapping, line -> {
            rows.incrementAndGet();
            adder.add(line);
        });
        adder.flush();
        if (!read || rows.get() == 0) {
            digests.close();
            return Optional.empty();
        }
        return Optional.of(new MatchingRows(mapping, digests, rows.get()));
    }

    /** Whether equal text means an equal value in each column. */
    private static boolean hasSameValues(TableMapping mapping) {
        return mapping.sameEngine()
                && mapping.columns().keySet().stream().allMatch(name -> hasSameValues(mapping, name));
    }

    static boolean hasSameValues(TableMapping mapping, String column) {
        return mapping.sameType(column)
                || bothHold(DataType.Kind.INTEGER, mapping, column)
                || bothHold(DataType.Kind.TEXT, mapping, column);
    }

    /** Whether each source row is at most one row of the target, and no two are the same one. */
    private static boolean hasSameKey(TableMapping mapping) {
        List<String> key = mapping.keyColumns().stream().map(Column::name).toList();
        return !key.isEmpty()
                && mapping.target().withKey(key).keyIsEnforced()
                && mapping.source().keyColumns().stream().allMatch(column -> {
                    Column ours = mapping.targetColumnFor(column).orElseThrow();
                    return bothHold(DataType.Kind.INTEGER, mapping, column.name())
                            || (mapping.sameType(column.name())
                                    && Objects.equals(column.collation(), ours.collation())
                                    && (column.hasCanonicalText()
                                            || mapping.source().keyIsEnforced()));
                });
    }

    /** A deleted key may equal an upserted one, such as 'a' and 'A' or a renamed label. Only a staged upsert wins then. */
    private static boolean mayDeleteAnEqualKey(PlannedTable plan, TableMapping mapping) {
        Set<DataType.Kind> exact = Set.of(DataType.Kind.INTEGER, DataType.Kind.UUID, DataType.Kind.DATE);
        return !plan.replaced()
                && plan.files().stream().anyMatch(PendingFile::deletes)
                && !mapping.keyColumns().stream()
                        .allMatch(column -> exact.contains(column.type().kind()));
    }

    private static boolean bothHold(DataType.Kind kind, TableMapping mapping, String name) {
        Column column = mapping.source().column(name).orElseThrow();
        return column.type().holds(kind)
                && mapping.targetColumnFor(column).orElseThrow().type().holds(kind);
    }

    /**
     * The upserts to stage. The first match is among them, so that the writer checks the table as it would otherwise.
     *
     * @param anyKeyChanged whether a step changed the key of one, which may now be another row's
     */
    List<byte[]> differing(List<byte[]> lines, boolean anyKeyChanged) {
        if (anyKeyChanged) {
            keysChanged = true;
        }
        if (keysChanged) {
            return lines;
        }
        List<byte[]> differing = new ArrayList<>();
        byte[] match = null;
        int[] written = positions;
        boolean[] found = digests.containsEach(
                written == null
                        ? lines
                        : lines.stream()
                                .map(line -> Layout.project(line, written))
                                .toList());
        for (int i = 0; i < found.length; i++) {
            if (found[i]) {
                match = lines.get(i);
            } else {
                differing.add(lines.get(i));
            }
        }
        if (match != null && matched.getAndAdd(lines.size() - differing.size()) == 0) {
            differing.add(match);
        }
        return differing;
    }

    /** Whether each of the target's rows has come from the source, so that none is surplus. */
    boolean allMatched() {
        return !keysChanged && matched.get() == targetRows;
    }

    boolean anyLeftOut() {
        return matched.get() > 1;
    }

    /** Throws unless the rows that were left out are surely as they were. */
    void requireUnaffected(RowWriter.Counts applied) {
        if (anyLeftOut() && (keysChanged || applied.cascaded() + applied.displaced() > 0)) {
            throw new AllRowsNeeded(table);
        }
    }
}
