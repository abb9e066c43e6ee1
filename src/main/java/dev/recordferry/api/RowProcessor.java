package dev.recordferry.api;

import java.sql.Connection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Does a backfill's work for one row. A class that a task file names is public, has a constructor without parameters,
 * and lies in a jar in {@code plugins/}. One instance gets all rows of a run, on one thread.
 */
@FunctionalInterface
public interface RowProcessor {
    /**
     * Throwing rolls the batch back and ends the run. After a deadlock or a lock time-out the batch is rolled back and
     * its rows come again, so anything done outside the connection may be done twice.
     *
     * @param connection in the batch's transaction; it refuses to commit or roll back, and closing it does nothing
     * @param row the selected columns by name, in any letter case
     */
    void process(Connection connection, Map<String, @Nullable Object> row) throws Exception;
}
