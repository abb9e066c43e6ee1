package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;

import dev.recordferry.model.Column;
import dev.recordferry.model.Partition;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Whether a column that decides a row's partition can be masked. */
final class Partitioning {
    private static final Pattern MODULUS = Pattern.compile("(?i)modulus (\\d+)");

    private Partitioning() {}

    /** It can if every row finds a partition whatever its values, and no bound lists the original ones. */
    static void requireSafe(Table table, String column) {
        Map<TableName, String> levels = new HashMap<>();
        if (table.partitionBy() != null) {
            levels.put(table.name(), table.partitionBy());
        }
        table.partitions().stream()
                .filter(partition -> partition.partitionBy() != null)
                .forEach(partition -> levels.put(partition.name(), requireNonNull(partition.partitionBy())));
        List<String> readers = Stream.concat(
                        Stream.of(column),
                        table.columns().stream()
                                .filter(other -> other.inputs().contains(column))
                                .map(Column::name))
                .toList();
        List<String> deciding = levels.values().stream()
                .filter(key -> readers.stream().anyMatch(name -> SqlText.mentions(key, name)))
                .toList();
        if (deciding.stream().anyMatch(key -> key.startsWith("LIST"))) {
            throw new Unsuited(
                    "the table is partitioned by a list of its values, which the definition would carry out");
        }
        if (!deciding.isEmpty() && !levels.keySet().stream().allMatch(level -> takesAll(table, level))) {
            throw new Unsuited(
                    "the table is partitioned by it and has no default partition, so a masked row might fit none");
        }
    }

    private static boolean takesAll(Table table, TableName level) {
        double share = 0;
        for (Partition partition : table.partitions()) {
            if (partition.parent().equals(level)) {
                Matcher modulus = MODULUS.matcher(partition.bound());
                share += partition.bound().equals("DEFAULT")
                        ? 1
                        : modulus.find() ? 1.0 / Long.parseLong(modulus.group(1)) : 0;
            }
        }
        return share > 1 - 1e-9;
    }
}
