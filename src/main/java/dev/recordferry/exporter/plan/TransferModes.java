package dev.recordferry.exporter.plan;

import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Table;
import dev.recordferry.stream.Manifest;
import dev.recordferry.stream.TableRun;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Decides whether a table's changes will do, or all its rows must be sent. */
public final class TransferModes {
    private TransferModes() {}

    /** @param remasked the columns whose masks are not those of the previous run */
    public static TableRun.Mode of(Table table, RunPlan plan, Set<String> remasked) {
        Manifest previous = plan.previous();
        Optional<Table> earlier =
                previous == null ? Optional.empty() : previous.catalog().table(table.name());
        if (earlier.isEmpty()) {
            // Nobody knows what was deleted while a table was away.
            if (table.key().isEmpty()
                    || (previous != null && previous.departed().contains(table.name()))) {
                return TableRun.Mode.REPLACE;
            }
            return plan.since() == null ? TableRun.Mode.RESEND : TableRun.Mode.CHANGES;
        }
        // A delete would name a key as it was masked before, or not at all.
        if (!sameKey(table, earlier.get()) || table.key().stream().anyMatch(remasked::contains)) {
            return TableRun.Mode.REPLACE;
        }
        if (remasked.isEmpty() && shape(table).equals(shape(earlier.get()))) {
            return TableRun.Mode.CHANGES;
        }
        return table.key().isEmpty() ? TableRun.Mode.REPLACE : TableRun.Mode.RESEND;
    }

    /** Whether the old keys still name the same rows, as they do when a column is renamed, or an integer or a text widened. */
    private static boolean sameKey(Table now, Table earlier) {
        return now.key().size() == earlier.key().size()
                && IntStream.range(0, now.key().size()).allMatch(i -> {
                    Column column = now.keyColumns().get(i);
                    Column old = earlier.keyColumns().get(i);
                    boolean sameType = column.type().sql().equals(old.type().sql());
                    if (column.name().equals(old.name())) {
                        return sameType
                                || Stream.of(DataType.Kind.INTEGER, DataType.Kind.TEXT)
                                        .anyMatch(kind -> column.type().holds(kind)
                                                && old.type().holds(kind));
                    }
                    return sameType
                            && column.number() > 0
                            && column.number() == old.number()
                            && now.column(old.name()).isEmpty()
                            && earlier.column(column.name()).isEmpty();
                });
    }

    private static List<List<Object>> shape(Table table) {
        return table.columns().stream()
                .map(column ->
                        List.<Object>of(column.name(), column.type(), column.withheld(), column.generated() == null))
                .toList();
    }
}
