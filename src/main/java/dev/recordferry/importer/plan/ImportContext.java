package dev.recordferry.importer.plan;

import dev.recordferry.config.ImporterSettings;
import dev.recordferry.config.RouteTableCheck;
import dev.recordferry.database.Database;
import dev.recordferry.database.Ledger.RunTable;
import dev.recordferry.database.Target;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.Runs;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The settings and connections of one importer.
 *
 * @param sources the databases of the exporters in the same settings that write where this importer reads
 */
public record ImportContext(
        ImporterSettings settings,
        Database database,
        Runs runs,
        Filters filters,
        RouteTableCheck routeTables,
        Report report,
        List<Database> sources) {

    public ImportContext reportingTo(Report other) {
        return new ImportContext(settings, database, runs, filters, routeTables, other, sources);
    }

    public Target openTarget() {
        return database.target(name(), report);
    }

    /** For a command that changes nothing. */
    public Target openTargetForChecking() {
        return database.targetForChecking(name(), report);
    }

    /** Queries the table of runs, on a connection of its own. Empty if {@link Database#openRunTable} is. */
    public <T> Optional<T> queryRunTable(Function<RunTable, T> query) {
        return database.openRunTable(name()).map(opened -> {
            try (RunTable table = opened) {
                return query.apply(table);
            }
        });
    }

    /** As {@link #queryRunTable}, for work that has no result. */
    public void withRunTable(Consumer<RunTable> work) {
        queryRunTable(table -> {
            work.accept(table);
            return true;
        });
    }

    /** The run that table names in settings and routes are checked against: a held one may lack tables that came later. */
    public Manifest withLaterTables(Manifest run, boolean held) {
        return held
                ? runs.newest()
                        .filter(newest -> newest.stream().equals(run.stream()))
                        .orElse(run)
                : run;
    }

    public String name() {
        return settings.pipeline().name();
    }
}
