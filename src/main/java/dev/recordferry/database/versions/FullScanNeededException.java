package dev.recordferry.database.versions;

import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;

/** The written rows and the counts do not give a table's changes, so the export starts again and reads all rows. */
public final class FullScanNeededException extends FerryException {
    private static final long serialVersionUID = 1L;

    public FullScanNeededException(String reason) {
        super(reason, "");
    }

    public static FullScanNeededException countMismatch(TableName table) {
        return new FullScanNeededException(
                "The rows of " + table + " do not add up to the last run's and the changes since");
    }
}
