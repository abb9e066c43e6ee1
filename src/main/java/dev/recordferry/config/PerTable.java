package dev.recordferry.config;

import dev.recordferry.model.Listing;
import dev.recordferry.model.TableName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One setting of the form {@code tables.<t>.something}, for all the tables that it was given for. */
public record PerTable<V>(List<Entry<V>> entries) {
    /**
     * One line of the settings.
     *
     * @param key its whole key, for messages
     */
    public record Entry<V>(String key, TypePattern tables, V value) {}

    public static <V> PerTable<V> none() {
        return new PerTable<>(List.of());
    }

    /**
     * The entry that holds for each table. A name beats a glob, a table's own entry beats one that it inherits, and
     * else the longer pattern wins.
     */
    public Map<TableName, Entry<V>> resolve(List<Listing> tables) {
        List<TableName> names = tables.stream().map(Listing::name).toList();
        List<Entry<V>> weakestFirst = entries.stream()
                .sorted(Comparator.comparing(entry -> entry.tables().text().length()))
                .toList();
        Map<TableName, Entry<V>> found = new HashMap<>();
        for (boolean globs : new boolean[] {true, false}) {
            List<Entry<V>> tier = weakestFirst.stream()
                    .filter(entry -> entry.tables().glob() == globs)
                    .toList();
            tier.forEach(entry -> entry.tables().selectWithHeirs(tables).forEach(name -> found.put(name, entry)));
            tier.forEach(entry -> entry.tables().select(names).forEach(name -> found.put(name, entry)));
        }
        return found;
    }

    /** The entries that name none of these tables. */
    public List<Entry<V>> unmatched(List<Listing> tables) {
        return entries.stream()
                .filter(entry -> entry.tables().selectWithHeirs(tables).isEmpty())
                .toList();
    }
}
