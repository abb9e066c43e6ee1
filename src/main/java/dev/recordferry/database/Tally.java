package dev.recordferry.database;

import dev.recordferry.model.TableName;
import java.util.HashMap;
import java.util.Map;

/** Adds up what applying does to each table. */
public final class Tally {
    private final Map<TableName, Writer.Counts> counts = new HashMap<>();

    public void add(TableName table, Writer.Counts more) {
        counts.merge(table, more, Writer.Counts::plus);
    }

    public void inserted(TableName table, long rows) {
        add(table, new Writer.Counts(rows, 0, 0, 0, 0, 0, 0));
    }

    public void deleted(TableName table, long rows) {
        add(table, new Writer.Counts(0, 0, rows, 0, 0, 0, 0));
    }

    public void kept(TableName table, long rows) {
        add(table, new Writer.Counts(0, 0, 0, rows, 0, 0, 0));
    }

    public void cascaded(TableName table, long rows) {
        add(table, new Writer.Counts(0, 0, 0, 0, rows, 0, 0));
    }

    public void reparented(TableName table, long rows) {
        add(table, new Writer.Counts(0, 0, 0, 0, 0, 0, rows));
    }

    public Map<TableName, Writer.Counts> counts() {
        return counts;
    }
}
