package dev.recordferry.database.postgres.ddl;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Partition;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Makes a table's partitions follow the source's. */
final class PartitionDdl {
    private final Sql sql;
    private final Table wanted;
    private final Report report;
    private final boolean followable;

    /** Partitions that the source no longer has so, and default ones, whose rows may belong in a new partition. */
    private final List<Partition> displaced;

    private final List<Partition> toCreate;

    PartitionDdl(Sql sql, Table before, Table wanted, Table actual, Report report) {
        this.sql = sql;
        this.wanted = wanted;
        this.report = report;
        this.followable = shape(actual.partitionBy()).equals(shape(wanted.partitionBy()))
                || (Objects.equals(before.partitionBy(), actual.partitionBy()) && renamesOnly(before, wanted));
        Set<TableName> ours = Stream.concat(before.partitions().stream(), wanted.partitions().stream())
                .map(Partition::name)
                .collect(toSet());
        Set<TableName> growing = wanted.partitions().stream()
                .filter(part -> actual.partitions().stream().noneMatch(has -> same(has, part)))
                .map(Partition::parent)
                .collect(toSet());
        Set<TableName> going = new HashSet<>();
        for (Partition part : actual.partitions()) {
            boolean stays = wanted.partitions().stream().anyMatch(other -> same(other, part))
                    && !(part.bound().equals("DEFAULT") && growing.contains(part.parent()));
            if (going.contains(part.parent()) || (ours.contains(part.name()) && !stays)) {
                going.add(part.name());
            }
        }
        this.displaced = actual.partitions().stream()
                .filter(part -> going.contains(part.name()) && !going.contains(part.parent()))
                .toList();
        Set<TableName> staying = actual.partitions().stream()
                .map(Partition::name)
                .filter(name -> !going.contains(name))
                .collect(toSet());
        this.toCreate = wanted.partitions().stream()
                .filter(part -> !staying.contains(part.name()))
                .toList();
    }

    static String create(Partition partition) {
        return "CREATE TABLE " + Sql.quote(partition.name()) + " PARTITION OF " + Sql.quote(partition.parent()) + " "
                + partition.bound()
                + (partition.partitionBy() == null ? "" : " PARTITION BY " + partition.partitionBy());
    }

    boolean movesRows() {
        return followable && !displaced.isEmpty();
    }

    /** @param homeless is given the temporary table with the rows of the partitions that went, which are yet to be put back */
    void follow(BiConsumer<TableName, String> homeless) {
        if (!followable) {
            report.line(
                    "The source partitions " + wanted.name()
                            + " in another way now. To follow that, drop the table on the target; the next import creates it again.");
            return;
        }
        if (!displaced.isEmpty()) {
            String rows =
                    "pg_temp.recordferry_displaced_" + sql.number("SELECT ?::regclass::oid", Sql.quote(wanted.name()));
            sql.run("CREATE TEMPORARY TABLE " + rows + " (LIKE " + Sql.quote(wanted.name()) + ")");
            String columns = Sql.quote(sql.texts(
                    "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 ORDER BY attnum",
                    rows));
            for (Partition part : displaced) {
                sql.run("INSERT INTO " + rows + " SELECT " + columns + " FROM " + Sql.quote(part.name()));
                sql.run("DROP TABLE " + Sql.quote(part.name()));
            }
            homeless.accept(wanted.name(), rows);
        }
        toCreate.forEach(this::createInPlaceOfAnyTable);
    }

    /** A table that was attached at the source is here already, as a table of its own that is no longer exported. */
    private void createInPlaceOfAnyTable(Partition partition) {
        String name = Sql.quote(partition.name());
        if (sql.exists("SELECT WHERE to_regclass(?) IS NOT NULL", name)) {
            String aside = StringUtils.left(partition.name().name(), 20) + "_before_attach_"
                    + sql.number("SELECT ?::regclass::oid", name);
            sql.run("ALTER TABLE " + name + " RENAME TO " + Sql.quote(aside));
            report.line("The table " + partition.name() + " became a partition of " + wanted.name()
                    + ". Its old copy stays as " + aside + ", for you to drop.");
        }
        sql.run(create(partition));
    }

    private static boolean same(Partition one, Partition other) {
        return one.name().equals(other.name())
                && one.parent().equals(other.parent())
                && one.bound().equals(other.bound())
                && shape(one.partitionBy()).equals(shape(other.partitionBy()));
    }

    private static String shape(@Nullable String partitionBy) {
        return requireNonNullElse(partitionBy, "");
    }

    /** Whether the partition key reads differently only because a column of it was renamed. */
    private static boolean renamesOnly(Table before, Table wanted) {
        return before.partitionBy() != null
                && wanted.partitionBy() != null
                && !before.columnNames().equals(wanted.columnNames())
                && before.partitions().stream()
                        .map(Partition::bound)
                        .allMatch(wanted.partitions().stream()
                                .map(Partition::bound)
                                .toList()::contains);
    }
}
