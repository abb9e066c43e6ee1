package dev.recordferry.masking;

import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Reads the source for {@code check}, with SELECT alone. Tables are the source's own, with their keys and before any mask
 * changed their definitions. Rows are {@link dev.recordferry.model.Lines} of all their columns, and are unmasked: they
 * stay in memory, and no message may quote them.
 */
public interface SourceProbe {
    /**
     * About a thousand of the exported rows, from all over the table, and the same ones while it does not change; all rows of
     * a small table. A few more are added for each column that is NULL in all of those, if they are cheap to find. Long
     * rows make a shorter sample, and a text or binary value is cut at 65,536. Each call reads the source, so keep what is needed of it.
     */
    List<byte[]> sample(Table table);

    /** All exported rows, however many. Read them to the end before asking anything else. */
    LineReader rows(Table table);

    /** How many rows are exported: exactly if fewer than twenty thousand, and otherwise a guess of at least that. */
    long estimatedRows(Table table);

    /**
     * For each trial, whether the source's server would take all its rows: by the column's type, length and domain, NOT
     * NULL, and the checks and generated columns that read the column. Uniqueness and references are not tried. Give
     * all of a table's trials at once, with a few dozen rows each: they cost one round trip if all are accepted.
     */
    List<Boolean> accepts(Table table, List<Trial> trials);

    /**
     * Those of some values, a few hundred at most, that occur in a column of the exported rows. A value that is not of the
     * column's type does not occur. Finds none if the column neither leads an index nor belongs to a small table.
     */
    Set<String> occurring(Table table, String column, Collection<String> values);

    /** Sampled rows in which this column, and perhaps others, hold candidate values. */
    record Trial(String column, List<byte[]> rows) {}
}
