package dev.recordferry.database.history;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One connection's view of row history: the triggers that write it, and the rows that it is about. */
public interface HistoryEngine extends AutoCloseable {
    /** How the names of history tables begin. The names of their triggers contain it too. */
    String PREFIX = "recordferry_history_";

    /**
     * What is wrong with a table's triggers, each as a sentence.
     *
     * @param off why changes are not being recorded
     * @param stale what enabling again mends
     * @param blind what the engine cannot record
     */
    record Findings(List<String> off, List<String> stale, List<String> blind) {
        public static final Findings NONE = new Findings(List.of(), List.of(), List.of());
    }

    /** In auto-commit mode and UTC, with names in double quotes. */
    Sql sql();

    Spelling spelling();

    /** History tables too. */
    List<TableName> tables();

    TrackedTable describe(TableName table);

    /** For each history table that has triggers, the table that they are on. */
    Map<TableName, TableName> attached();

    /**
     * The statements that create what is missing, replace the triggers with no gap, and store the setup. They mean the
     * same in any session, once {@link #printed} has ended them.
     */
    List<String> enabling(TrackedTable table, TableName log, HistorySetup setup);

    /** A statement as it stands in a script for the engine's client. */
    default String printed(String statement) {
        return statement + ";\n";
    }

    /** The statements that drop the triggers and leave a note of it, which holds this JSON. */
    List<String> disabling(TableName log, String json);

    /** The statement that writes a note: an entry with an empty key that is about the history itself. */
    String noting(TableName log, String operation, String json);

    /** Compares the triggers that are there with those that enabling with this setup would make. */
    Findings examine(TrackedTable table, TableName log, HistorySetup setup);

    /** Whether a statement failed for want of a privilege. */
    boolean denied(Sql.Failed failure);

    /** Whether the triggers record a new or renamed column without being enabled again. */
    default boolean followsMigrations() {
        return false;
    }

    /** Whether TRUNCATE leaves an entry for each row. */
    default boolean recordsTruncate() {
        return false;
    }

    @Override
    default void close() {
        sql().close();
    }

    /** Values as the texts that the engine's triggers record. */
    interface Spelling {
        String quote(String text);

        default String table(TableName name) {
            return name.schema().isEmpty() ? Sql.quote(name.name()) : Sql.quote(name);
        }

        /** An expression for the {@code key_hash} of a {@code row_key}. */
        String hash(String rowKey);

        /** What to select for {@link #read}. */
        String select(TrackedTable.Field field);

        default @Nullable String read(ResultSet row, int column) throws SQLException {
            return row.getString(column);
        }

        /** An expression that, assigned to the field, gives it exactly this value. */
        String literal(TrackedTable.Field field, String text);

        /** A value that someone typed, as the triggers would spell it, as far as that can be told without a row. */
        String respell(TrackedTable.Field field, String typed);

        /** Whether triggers that were made for a column of one type still record it exactly once it has the other. */
        default boolean spelledAlike(String type, String otherType) {
            return true;
        }

        /** What stands before {@code VALUES} to let an insert set an identity column. */
        default String overriding() {
            return "";
        }
    }
}
