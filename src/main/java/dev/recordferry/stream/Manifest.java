package dev.recordferry.stream;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.ServerIdentity;
import dev.recordferry.model.TableName;
import dev.recordferry.model.catalog.Catalog;
import dev.recordferry.model.catalog.TableListing;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes one run. A run exists once its manifest does.
 *
 * @param stream the id that all runs share since the first export or the last restart
 * @param firstRun the number of that stream's first run
 * @param attempt the id of the export attempt that published this run. Its files have the id in their names.
 * @param previous the attempt of the previous run
 * @param time when its snapshot was taken, or a moment earlier; on a replica, how far that had replayed
 * @param exported when the export began; null if that equals {@code time}
 * @param full whether it contains every row
 * @param newestFull the newest full run of the stream, this one included
 * @param since the {@code earliestDate} before which it omitted rows
 * @param source the identity of the database
 * @param origin the server that was read; null in the runs of the first release
 * @param seed the seed of the stream's row digests
 * @param tables one for each table of the catalog
 * @param departed tables that were in earlier runs of the stream and are not in this one
 * @param maskedSince null unless the exporter has or had masks. Runs below this number used other masks, and must be
 *     deleted.
 * @param log null unless it was made with {@code capture=log}
 * @param unchangedUntil the last time at which the source was found to match the previous run; null if it never was
 *     after that run's own time
 * @param summary null in the runs of the first release
 */
public record Manifest(
        int format,
        String stream,
        long firstRun,
        long run,
        String attempt,
        @Nullable String previous,
        Instant time,
        @Nullable Instant exported,
        boolean full,
        @Nullable FullRun newestFull,
        @Nullable Instant since,
        String source,
        @Nullable ServerIdentity origin,
        int seed,
        double retentionHours,
        Catalog catalog,
        List<TableRun> tables,
        List<TableName> departed,
        @Nullable Long maskedSince,
        @Nullable Log log,
        @Nullable Instant unchangedUntil,
        @Nullable Summary summary) {

    public static final int FORMAT = 2;

    /**
     * For the record of runs. No import depends on it.
     *
     * @param took from {@link Manifest#exportTime} until the manifest was made
     * @param definitions how they differ from the previous run's, in words
     */
    public record Summary(Duration took, List<String> definitions) {}

    /** Points at a full run, with its {@link Manifest#exportTime}. */
    public record FullRun(long run, Instant time) {}

    /**
     * Where in the source's log the next run begins.
     *
     * @param routes a digest of the user's own route files; empty if there are none
     */
    public record Log(String name, String at, String routes) {}

    public Map<TableName, TableRun> byTable() {
        return tables.stream().collect(toMap(TableRun::table, table -> table));
    }

    /** The tables that the stream has or had. */
    public List<TableListing> listings() {
        return Stream.concat(catalog.listings().stream(), departed.stream().map(TableListing::of))
                .toList();
    }

    /** The time that retention uses, so that the runs of a lagging replica are kept as long as any others. */
    public Instant exportTime() {
        return exported == null ? time : exported;
    }

    /** When retention may remove it, unless a run that stays builds on it. */
    public Instant expires() {
        return exportTime().plusMillis((long) (retentionHours * 3_600_000));
    }

    /** The names of the state files that it refers to. */
    public Set<String> stateFiles() {
        return tables.stream()
                .flatMap(table -> table.state().segments().stream())
                .map(TableState.Segment::file)
                .collect(toSet());
    }
}
