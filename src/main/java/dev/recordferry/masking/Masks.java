package dev.recordferry.masking;

import dev.recordferry.config.ExporterSettings;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.Catalog;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableListing;
import dev.recordferry.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An exporter's masks, held against one snapshot's tables and the last run. */
public sealed interface Masks permits ColumnMasks, FieldMasks {
    /** Gives a probe of one table for a moment, outside the run's snapshot. */
    interface Prober {
        void ask(TableName table, Consumer<SourceProbe> questions);
    }

    /**
     * Notes what is wrong without throwing, so that {@code check} can go on. An export must call {@link #requireSound}.
     *
     * @param all the source's tables, exported or not
     * @param source those that are exported, with their keys
     * @param last null if the bucket has no run
     */
    static Masks of(
            ExporterSettings settings, List<TableListing> all, Catalog source, @Nullable LastRun last, Prober prober) {
        Groundwork groundwork = new Groundwork(settings, all, last);
        return source.engine().equals(Documents.ENGINE)
                ? new FieldMasks(groundwork, all, source)
                : new ColumnMasks(groundwork, all, source, prober);
    }

    /**
     * Throws, with all that is wrong, unless rows may leave.
     *
     * @param rows opens the unmasked rows of a table, in the given columns; they need not be read to the end
     */
    void requireSound(Function<Table, LineReader> rows);

    /** Whether the exporter has masks, or had. From then on each column needs a decision. */
    boolean guarded();

    /** What a user should know of the masks, though it stops nothing. */
    List<String> notices();

    /** What leaves unmasked, by table. Undecided columns are not among it, since they do not leave. */
    Map<TableName, List<Unmasked>> unmasked();

    TableMask of(TableName table);

    /** The definitions to read rows with, and to publish. */
    Catalog catalog();

    /** Whether the runs in the bucket may hold values that are now masked otherwise. */
    boolean outdatesRuns();

    /** A line for everything that is undecided. */
    List<Suggestion> suggest(SourceProbe probe);
}
