package dev.recordferry.database.write;

import dev.recordferry.database.RowWriter;
import dev.recordferry.model.TableName;
import java.util.HashMap;
import java.util.Map;

/** The row counts of {@link RowWriter#apply}, by table. */
public final class WriteCounts {
    private final Map<TableName, RowWriter.Counts> counts = new HashMap<>();

    public void add(TableName table, RowWriter.Counts more) {
        counts.merge(table, more, RowWriter.Counts::plus);
    }

    public void inserted(TableName table, long rows) {
        add(table, new RowWriter.Counts(rows, 0, 0, 0, 0, 0, 0));
    }

    public void updated(TableName table, long rows) {
        add(table, new RowWriter.Counts(0, rows, 0, 0, 0, 0, 0));
    }

    public void deleted(TableName table, long rows) {
        add(table, new RowWriter.Counts(0, 0, rows, 0, 0, 0, 0));
    }

    public void kept(TableName table, long rows) {
        add(table, new RowWriter.Counts(0, 0, 0, rows, 0, 0, 0));
    }

    public void cascaded(TableName table, long rows) {
        add(table, new RowWriter.Counts(0, 0, 0, 0, rows, 0, 0));
    }

    public void displaced(TableName table, long rows) {
        add(table, new RowWriter.Counts(0, 0, 0, 0, 0, rows, 0));
    }

    public void reparented(TableName table, long rows) {
        add(table, new RowWriter.Counts(0, 0, 0, 0, 0, 0, rows));
    }

    public Map<TableName, RowWriter.Counts> counts() {
        return counts;
    }
}
