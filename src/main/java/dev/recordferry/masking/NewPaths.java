package dev.recordferry.masking;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Mask;
import dev.recordferry.model.Table;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/**
 * Holds JSON paths that the last run did not have against the documents. A misspelt one would let its field leave, and
 * no definition shows that. Reading ends as soon as each path has been found.
 */
final class NewPaths {
    private final String key;
    private final Set<String> found = new HashSet<>();
    private final Map<String, String> unfound = new LinkedHashMap<>();

    /** @param key how the exporter's settings begin */
    NewPaths(String key) {
        this.key = key;
    }

    /** @param documents opens the values of a column, one to a line */
    void look(TableMask mask, List<Mask> earlier, Function<Table, LineReader> documents) {
        Table table = mask.table();
        Set<List<String>> known =
                earlier.stream().map(old -> List.of(old.column(), old.path())).collect(toSet());
        mask.describe().stream()
                .filter(now -> !now.path().isEmpty()
                        && !now.path().endsWith("*")
                        && !now.rule().equals(Rules.KEEP)
                        && !known.contains(List.of(now.column(), now.path())))
                .collect(groupingBy(Mask::column, TreeMap::new, Collectors.mapping(Mask::path, Collectors.toList())))
                .forEach((name, paths) -> table.column(name)
                        .filter(column -> !column.type().array())
                        .ifPresent(column -> {
                            try (LineReader lines = documents.apply(table.withColumns(List.of(column)))) {
                                look(table.name() + "." + name, paths, lines);
                            }
                        }));
    }

    private void look(String column, List<String> paths, LineReader lines) {
        // A path is there if erasing it changes the document.
        Map<String, JsonMask> open = paths.stream()
                .collect(toMap(
                        path -> path,
                        path -> new JsonMask(List.of(new JsonMask.Place(
                                List.of(StringUtils.split(path, '/')), ValueMask.ofText(value -> null), null, true)))));
        for (byte[] line = lines.next(); line != null && !open.isEmpty(); line = lines.next()) {
            String document = Lines.value(line, 0, line.length);
            if (document != null && document.indexOf(':') >= 0) {
                open.keySet().forEach(path -> unfound.putIfAbsent(column + path, path));
                open.entrySet().stream()
                        .filter(path -> !path.getValue().apply(document).equals(document))
                        .forEach(path -> found.add(path.getKey()));
                open.keySet().removeAll(found);
            }
        }
    }

    /** A line with a glob may serve several columns, so a path counts as found if any has it. */
    List<String> problems() {
        return unfound.entrySet().stream()
                .filter(place -> !found.contains(place.getValue()))
                .map(
                        place -> key + ".mask." + place.getKey()
                                + " matches nothing: no document has a value there. Mend the line; or if the field is yet to come, end its path in *.")
                .toList();
    }
}
