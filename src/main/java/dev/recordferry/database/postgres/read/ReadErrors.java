package dev.recordferry.database.postgres.read;

import static java.util.Objects.requireNonNullElse;

import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.postgres.connection.Connections;
import dev.recordferry.database.read.SnapshotErrors;
import dev.recordferry.database.versions.FullScanNeededException;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Says why a statement under a snapshot failed, without quoting a value. */
record ReadErrors(Connections connections, MigrationWatch watch) {
    private static final String TEMP_FILE_LIMIT_EXCEEDED = "53400";

    /** Reading all rows needs no temporary files on the server, as counting them in groups may. */
    FerryException explainGrouping(SQLException e, Table table, String from) {
        return TEMP_FILE_LIMIT_EXCEEDED.equals(e.getSQLState())
                ? new FullScanNeededException(
                        "The search for deleted rows of " + table.name() + " exceeded the source's temp_file_limit")
                : explainCopy(e, table, from);
    }

    /** The failure has aborted its transaction, and perhaps with it the snapshot, so the search takes a new one. */
    FerryException explainCopy(SQLException e, Table table, String from) {
        if (!InvalidBytes.caused(e)) {
            return explain(e, table.name());
        }
        try (Sql sql = connections.open()) {
            sql.run(Connections.EXTENSIONS_ON_PATH + "; SET lock_timeout = '5s'; BEGIN READ ONLY");
            return InvalidBytes.find(sql, table, from).orElseGet(() -> explain(e, table.name()));
        } catch (FerryException searchFailed) {
            return explain(e, table.name());
        }
    }

    FerryException explain(SQLException e, @Nullable TableName table) {
        String state = requireNonNullElse(e.getSQLState(), "");
        return watch.abortReason().orElseGet(() -> switch (state) {
            case "40001" ->
                new SnapshotLostException(
                        "The replica cancelled the snapshot to replay changes; hot_standby_feedback=on, or a longer max_standby_streaming_delay, prevents that.",
                        e);
            case "40P01", "55P03" -> SnapshotErrors.lockedByMigration(e);
            default -> {
                if (state.equals("42P01") && table == null) {
                    yield new SnapshotLostException("A table was dropped or renamed as the snapshot was taken.", e);
                }
                if (InvalidBytes.caused(e)) {
                    yield InvalidBytes.somewhere(table, connections.describe());
                }
                // These messages quote the offending value, so the cause is dropped too.
                if (state.startsWith("22") || state.startsWith("23") || state.startsWith("P0")) {
                    yield new FerryException(
                            "Reading the rows" + (table == null ? "" : " of " + table) + " in " + connections.describe()
                                    + " failed on a value (SQLSTATE " + state
                                    + "), which is not shown here",
                            "Check its where and rows conditions, if it has any; the server's log has the details.");
                }
                yield table == null ? connections.failed(e) : SnapshotErrors.whileReading(table, connections.failed(e));
            }
        });
    }
}
