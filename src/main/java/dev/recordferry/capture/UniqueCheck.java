package dev.recordferry.capture;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.Layout;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Row;
import dev.recordferry.storage.scratch.DigestSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks that some columns are unique, where no constraint of the source guarantees it. */
public final class UniqueCheck {
    private final int[] positions;
    private final DigestSet seen;
    private final Supplier<FerryException> duplicate;
    private final @Nullable Supplier<FerryException> nullValue;

    /** @param nullValue the error for a NULL; null to ignore rows with one, as a unique index does */
    public UniqueCheck(
            Layout layout,
            List<String> columns,
            DigestSet seen,
            Supplier<FerryException> duplicate,
            @Nullable Supplier<FerryException> nullValue) {
        this.positions = columns.stream().mapToInt(layout::position).toArray();
        this.seen = seen;
        this.duplicate = duplicate;
        this.nullValue = nullValue;
    }

    public void check(List<Row> rows) {
        for (Row row : rows) {
            byte[] values = Layout.project(row.line(), positions);
            if (!hasNull(values)) {
                if (!seen.add(values)) {
                    throw duplicate.get();
                }
            } else if (nullValue != null) {
                throw nullValue.get();
            }
        }
    }

    private static boolean hasNull(byte[] line) {
        for (int start = 0; start <= line.length; start = Lines.fieldEnd(line, start) + 1) {
            if (Lines.isNull(line, start, Lines.fieldEnd(line, start))) {
                return true;
            }
        }
        return false;
    }
}
