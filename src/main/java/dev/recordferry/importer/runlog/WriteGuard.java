package dev.recordferry.importer.runlog;

import dev.recordferry.database.Ledger.RunTable;
import dev.recordferry.database.Ledger.RunTable.UserData;
import dev.recordferry.importer.plan.ImportContext;
import dev.recordferry.importer.plan.SameDatabaseCheck;
import dev.recordferry.importer.plan.SameDatabaseCheck.Finding;
import dev.recordferry.model.Digest;
import java.util.Optional;

/**
 * Decides whether one import may write its record. A target that may be the source, or another database that was named
 * by mistake, gets none; {@code ImporterStatus} finds those problems by itself.
 */
public final class WriteGuard {
    private final ImportContext context;
    private final SameDatabaseCheck sameDatabase;
    private volatile boolean accepted;

    public WriteGuard(ImportContext context) {
        this.context = context;
        this.sameDatabase = new SameDatabaseCheck(context);
    }

    /** The import must make its checks with this one. */
    public SameDatabaseCheck sameDatabase() {
        return sameDatabase;
    }

    /** The importer has written the target before, or has been allowed to. */
    public void accept() {
        accepted = true;
    }

    /** Whether the target may be the source, or could not be asked. */
    boolean forbids() {
        return sameDatabase.finding() == Finding.SUSPECT;
    }

    /** Whether it allows the record without looking at the target. */
    boolean certain() {
        return accepted && sameDatabase.finding() == Finding.SEPARATE;
    }

    /** Only reads the table. */
    boolean allows(RunTable table) {
        return switch (sameDatabase.finding()) {
            case SUSPECT -> false;
            case SEPARATE -> accepted || checkedBefore(table) || table.userData() != UserData.ROWS;
            // The bucket is empty or cannot be read. A database without tables is no source.
            case UNKNOWN -> checkedBefore(table) || table.userData() == UserData.NO_TABLES;
        };
    }

    private boolean checkedBefore(RunTable table) {
        return StoredRunLog.readIndex(table).wasChecked(addresses());
    }

    /** What the record keeps so that a later import can write it while the bucket cannot be read. */
    Optional<String> proof() {
        return certain() ? Optional.of(addresses()) : Optional.empty();
    }

    private String addresses() {
        return Digest.of(context.runs().storage().locate("") + "\n"
                + context.settings().pipeline().database().address());
    }
}
