package dev.recordferry.database.read;

import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import java.sql.SQLException;
import java.util.List;

/** The failures that the snapshots of several engines have in common. */
public final class SnapshotErrors {
    private SnapshotErrors() {}

    public static SnapshotLostException tablesChanged() {
        return new SnapshotLostException("Tables were created, dropped or renamed as the snapshot was taken", null);
    }

    public static SnapshotLostException lockedByMigration(SQLException cause) {
        return new SnapshotLostException("A migration has locked a table that is to be read", cause);
    }

    public static SnapshotLostException yieldedToMigration(String table) {
        return new SnapshotLostException("The snapshot gave way to a migration of " + table, null);
    }

    /** For an error whose message cannot quote a value. */
    public static FerryException whileReading(TableName table, Sql.Failed failure) {
        return new FerryException(failure.problem().where("while reading the table " + table), failure.reason());
    }

    public static FerryException notReadable(String database, List<TableName> tables, List<String> grants) {
        return new UnreadableTablesException(
                tables,
                "The user of " + database + " cannot see all of " + Wording.list(tables),
                "Name what is not wanted in excludedTypes, or have an administrator run:\n  "
                        + String.join("\n  ", grants));
    }
}
