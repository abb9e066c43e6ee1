package dev.recordferry.importer.plan;

import dev.recordferry.api.DeleteFilter;
import dev.recordferry.api.SaveFilter;
import dev.recordferry.config.SettingsException;
import dev.recordferry.model.Batch;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Row;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The Java filters of one importer. */
public record Filters(List<SaveFilter> saves, List<DeleteFilter> deletes) {

    /** Loads them through the thread's context class loader, in the order of their class names. */
    public static Filters find(String importer) {
        try {
            return new Filters(
                    load(SaveFilter.class, filter -> filter.savesFor(importer)),
                    load(DeleteFilter.class, filter -> filter.deletesFor(importer)));
        } catch (ServiceConfigurationError | LinkageError e) {
            throw new SettingsException(Problem.of("Cannot load a filter")
                    .details(String.valueOf(e.getMessage()))
                    .remedy(
                            "It needs a public class with a public constructor without parameters, compiled for this Java."
                                    + " Fix its jar, or take that out of plugins/."));
        }
    }

    private static <T> List<T> load(Class<T> kind, Predicate<T> applies) {
        return ServiceLoader.load(kind).stream()
                .sorted(Comparator.comparing(provider -> provider.type().getName()))
                .map(ServiceLoader.Provider::get)
                .filter(applies)
                .toList();
    }

    public List<String> names() {
        return Stream.concat(saves.stream(), deletes.stream())
                .map(filter -> filter.getClass().getName())
                .distinct()
                .toList();
    }

    /** Drops the rows that a filter refuses. */
    public void apply(Batch batch) {
        if (batch.operation() == Operation.DELETE) {
            deletes.forEach(filter -> ask(filter, batch, row -> filter.shouldDelete(row.table(), row.key())));
        } else {
            saves.forEach(filter -> ask(filter, batch, filter::shouldSave));
        }
    }

    private synchronized void ask(Object filter, Batch batch, Predicate<Row> accepts) {
        for (Row row : batch.kept()) {
            try {
                if (!accepts.test(row)) {
                    row.drop();
                }
            } catch (RuntimeException | LinkageError e) {
                String reason =
                        e instanceof FerryException known ? known.problem().message() : e.toString();
                throw new FerryException(
                        Problem.of("The filter " + filter.getClass().getName() + " failed")
                                .where("on a row of " + row.table())
                                .details(row.key() + ": " + reason)
                                .remedy("\nIt threw " + e.getClass().getSimpleName()
                                        + ". Fix the filter, or take it out of plugins/."),
                        e);
            }
        }
    }
}
