package dev.recordferry.masking;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.database.Documents;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Listing;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An exporter's masks, held against one snapshot's tables and the last run. */
public sealed interface Masks permits ColumnMasks, FieldMasks {
    /**
     * Notes what is wrong without throwing, so that {@code check} can go on. An export must call {@link #requireSound}.
     *
     * @param all the source's tables, exported or not
     * @param source those that are exported, with their keys
     * @param last null if the bucket has no run
     */
    static Masks of(ExporterSettings settings, List<Listing> all, Catalog source, @Nullable LastRun last) {
        Groundwork groundwork = new Groundwork(settings, last);
        return source.engine().equals(Documents.ENGINE)
                ? new FieldMasks(groundwork, all, source)
                : new ColumnMasks(groundwork, all, source);
    }

    /**
     * Throws, with all that is wrong, unless rows may leave.
     *
     * @param rows opens the unmasked rows of a table, in the given columns; they need not be read to the end
     */
    void requireSound(Function<Table, LineReader> rows);

    /** Whether the exporter has masks, or had. From then on each new column needs a rule. */
    boolean guarded();

    /** What a user should know of the masks, though it stops nothing. */
    default List<String> notices() {
        return List.of();
    }

    /** What leaves unmasked, by table. Undecided columns are not among it, since they do not leave. */
    default Map<TableName, List<Unmasked>> unmasked() {
        return Map.of();
    }

    TableMask of(TableName table);

    /** The definitions to read rows with, and to publish. */
    Catalog catalog();

    /** Whether the runs in the bucket may hold values that are now masked otherwise. */
    boolean outdatesRuns();

    /** Lines for the columns that look personal, by their names or by these unmasked rows, and have no rule. */
    List<String> suggest(TableName table, List<byte[]> sample);
}
