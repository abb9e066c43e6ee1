package dev.recordferry.exporter;

import dev.recordferry.capture.UniqueCheck;
import dev.recordferry.database.Snapshot;
import dev.recordferry.masking.table.RowMasker;
import dev.recordferry.masking.table.TableMask;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.model.runtime.BatchReader;
import dev.recordferry.model.runtime.JitPolicy;
import dev.recordferry.storage.scratch.DigestSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What must be unique in a table's exported rows although the source does not enforce it: masked values, and a key from the settings. */
final class UniqueChecks {
    private final TableExport.Shared shared;
    private final TableMask mask;
    private final Table table;
    private final List<UniqueCheck> checks = new ArrayList<>();
    private final Set<String> columns = new HashSet<>();
    private final long rows;

    /** @param atSource whether {@link #checkAtSource} is used */
    UniqueChecks(TableExport.Shared shared, TableMask mask, long rows, boolean atSource) {
        this.shared = shared;
        this.mask = mask;
        this.rows = rows;
        this.table = mask.table();
        Predicate<String> checked = column -> !atSource || mask.needsUnwrittenRows(column);
        mask.columnsCheckedForCollisions().stream().filter(checked).forEach(columns::add);
        Layout layout = Layout.ofRows(table);
        Supplier<DigestSet> seen = () -> new DigestSet(shared.scratch(), rows);
        for (List<String> unique : mask.uniqueKeys()) {
            if (unique.stream().anyMatch(checked)) {
                checks.add(new UniqueCheck(layout, unique, seen.get(), () -> mask.collision(unique), null));
                columns.addAll(unique);
            }
        }
        if (!table.key().isEmpty() && !table.keyIsEnforced()) {
            Supplier<FerryException> duplicate = () -> badKey("two rows have the same values there");
            Supplier<FerryException> nullValue = () -> badKey("a row has NULL there");
            checks.add(new UniqueCheck(layout, table.key(), seen.get(), duplicate, nullValue));
            columns.addAll(table.key());
        }
    }

    /** Each masked row of the table may come once. */
    void check(List<Row> rows) {
        checks.forEach(check -> check.check(rows));
    }

    /** In place of {@link #check}, where the run reads only some rows: reads just the columns to check, of all rows. */
    void checkAtSource(Snapshot snapshot, @Nullable String where, RowMasker masker) {
        if (columns.isEmpty()) {
            return;
        }
        JitPolicy.expect(rows);
        Table narrow = table.withColumns(table.columns().stream()
                .filter(column -> columns.contains(column.name()))
                .toList());
        LineReader lines = shared.bytes()
                .counting(Snapshot.Slice.concat(snapshot.slices(narrow, where, mask.conditions())))
                .map(widening(narrow));
        BatchReader.read(shared.failure(), Layout.ofRows(table), Operation.UPSERT, lines, batch -> batch)
                .forEachRemaining(batch -> {
                    if (!mask.conditions().isEmpty()) {
                        batch.rows().forEach(Row::detachGroups);
                    }
                    masker.mask(batch);
                    check(batch.rows());
                });
        shared.failure().check();
    }

    /** Adds NULL for the other columns, which would cost the source three bytes each. Row groups stay the last field. */
    private UnaryOperator<byte[]> widening(Table narrow) {
        int width = table.columns().size();
        byte[][] nulls = new byte[width + (mask.conditions().isEmpty() ? 0 : 1)][];
        Arrays.fill(nulls, Lines.field(null));
        int[] positions = IntStream.concat(
                        narrow.columnNames().stream().mapToInt(table.columnNames()::indexOf),
                        IntStream.range(width, nulls.length))
                .toArray();
        return line -> {
            byte[][] fields = nulls.clone();
            int start = 0;
            for (int position : positions) {
                int end = Lines.fieldEnd(line, start);
                fields[position] = Arrays.copyOfRange(line, start, end);
                start = end + 1;
            }
            return Lines.joinFields(fields);
        };
    }

    private FerryException badKey(String why) {
        return new FerryException(
                "The key of " + table.name() + " is set to " + String.join(", ", table.key()) + ", but " + why,
                "Name columns that identify each row in tables." + table.name() + ".key, or remove that setting.");
    }
}
