package dev.recordferry.database.mysql.ddl;

import static java.util.stream.Collectors.joining;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.database.mysql.catalog.TableCatalog;
import dev.recordferry.database.mysql.connection.Connections;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.stream.Stream;

/** Creates tables. */
final class TableDdl {
    private TableDdl() {}

    /** Leaves out foreign keys, which are added after the rows, and the deferred constraints. */
    static void create(Sql sql, Table table, String name, List<Constraint> deferred) {
        Stream<String> constraints = table.withoutForeignKeys().constraints().stream()
                .filter(constraint -> !deferred.contains(constraint))
                .map(TableCatalog::clause);
        String items = Stream.concat(table.columns().stream().map(ColumnDdl::definition), constraints)
                .collect(joining(", ", " (", ")"));
        sql.tryInAutoCommit("CREATE TABLE " + Sql.quote(name) + items + " ENGINE=InnoDB"
                        + (table.partitionBy() == null ? "" : " PARTITION BY " + table.partitionBy()))
                .ifPresent(failed -> {
                    throw new FerryException(
                            Problem.of("Cannot create the table " + table.name() + " on the target")
                                    .details(Connections.serverMessage(failed.reason()))
                                    .remedy("Create it there by hand, or add it to the importer's excludedTypes."),
                            failed);
                });
    }
}
