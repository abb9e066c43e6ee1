package dev.recordferry.masking;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.model.AppliedMask;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/**
 * Checks that the paths which are new since the last run occur in some document. A misspelt path would export its field
 * unmasked, and the catalog cannot show that. Reading ends as soon as each path has been found.
 */
final class NewPaths {
    /** Masks that erase a path, all of its document, and none of it. A path exists if erasing it changes a value. */
    private record Probe(ValueMask path, ValueMask everything, ValueMask nothing) {}

    private final String key;
    private final Fitting fitting;
    private final Set<String> found = new HashSet<>();
    private final Map<String, String> unfound = new LinkedHashMap<>();

    /** @param key the prefix of the exporter's settings */
    NewPaths(String key, Fitting fitting) {
        this.key = key;
        this.fitting = fitting;
    }

    /** @param documents opens the values of a column, one per line */
    void look(TableMask mask, List<AppliedMask> earlier, Function<Table, LineReader> documents) {
        Table table = mask.table();
        Set<List<String>> known = earlier.stream()
                .map(old -> List.of(old.column(), old.withoutGroup().path()))
                .collect(toSet());
        mask.describe().stream()
                .map(AppliedMask::withoutGroup)
                .filter(now -> !now.path().isEmpty()
                        && !now.path().endsWith("*")
                        && !now.rule().equals(Rules.KEEP)
                        && !now.rule().equals(AppliedMask.UNDECIDED)
                        && !known.contains(List.of(now.column(), now.path())))
                .collect(groupingBy(
                        AppliedMask::column, TreeMap::new, Collectors.mapping(AppliedMask::path, Collectors.toList())))
                .forEach(
                        (name, paths) -> table.column(name).ifPresent(column -> look(table, column, paths, documents)));
    }

    private void look(Table table, Column column, List<String> paths, Function<Table, LineReader> documents) {
        Form form = Form.of(column, fitting.catalog());
        Map<String, Probe> open = new LinkedHashMap<>();
        for (String path : paths) {
            documentOf(path, form)
                    .ifPresent(document -> open.put(
                            path,
                            new Probe(
                                    erasing(path, column, form),
                                    erasing(document + "/*", column, form),
                                    erasing(document + "/\0", column, form))));
        }
        if (open.isEmpty()) {
            return;
        }
        try (LineReader lines = documents.apply(table.withColumns(List.of(column)))) {
            for (byte[] line = lines.next(); line != null && !open.isEmpty(); line = lines.next()) {
                String value = Lines.value(line, 0, line.length);
                if (value != null && StringUtils.containsAny(value, ":", "=>")) {
                    open.forEach((path, probe) -> {
                        String unchanged = probe.nothing().apply(value);
                        if (!Objects.equals(probe.path().apply(value), unchanged)) {
                            found.add(path);
                        } else if (!Objects.equals(probe.everything().apply(value), unchanged)) {
                            unfound.putIfAbsent(table.name() + "." + column.name() + path, path);
                        }
                    });
                    open.keySet().removeAll(found);
                }
            }
        }
    }

    private ValueMask erasing(String path, Column column, Form form) {
        return fitting.rules()
                .forColumn(new TreeMap<>(Map.of(path, Rules.NULL)), column, form, form)
                .mask();
    }

    /** The steps that lead through composites to a document. Empty if the path ends at a member, which the catalog shows. */
    private static Optional<String> documentOf(String path, Form form) {
        if (path.isEmpty() || form.members().isEmpty()) {
            return Optional.of("").filter(here -> !path.isEmpty() && (form.nested() || form.text()));
        }
        String step = PathRules.firstStep(path);
        if (step.equals("*")) {
            // The elements of an array.
            return documentOf(path.substring(2), form).map(rest -> "/*" + rest);
        }
        return form.members().stream()
                .filter(member -> PathProgress.names(step, member.column().name()))
                .findFirst()
                .flatMap(member -> documentOf(path.substring(step.length() + 1), member.form()))
                .map(rest -> "/" + step + rest);
    }

    /** A line with a glob may apply to several columns, so a path counts as found if any has it. */
    List<String> problems() {
        return unfound.entrySet().stream()
                .filter(place -> !found.contains(place.getValue()))
                .map(
                        place -> key + ".mask." + place.getKey()
                                + " matches nothing: no document has a value there. Fix the line; or if the field is yet to come, end its path in *.")
                .toList();
    }
}
