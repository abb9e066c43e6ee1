package dev.recordferry.config.file;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.BackfillSettings;
import dev.recordferry.config.BackfillSettings.ForTask;
import dev.recordferry.config.syntax.LocalPaths;
import dev.recordferry.config.syntax.Section;
import dev.recordferry.config.syntax.ValueParsers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads {@code recordferry.backfills}. */
final class BackfillSection {
    /** The numbers that both the settings and a task file take, each with the least that it may be. */
    static final Map<String, Integer> NUMBERS =
            new TreeMap<>(Map.of("batchSize", 1, "cursorThreshold", 1, "maxRowsPerSecond", 0, "retries", 0));

    private BackfillSection() {}

    static BackfillSettings read(List<Section> sections, Path base) {
        ForTask all = sections.stream()
                .filter(section -> section.name().isEmpty())
                .map(section -> read(section, base, base.resolve("backfills")))
                .findFirst()
                .orElseGet(() -> new ForTask(base.resolve("backfills"), Map.of()));
        Map<String, ForTask> byTask = new TreeMap<>();
        for (Section section : sections) {
            if (!section.name().isEmpty()) {
                byTask.put(section.name(), read(section, base, all.folder()));
            }
        }
        return new BackfillSettings(all.folder(), all.numbers(), byTask);
    }

    private static ForTask read(Section section, Path base, Path usualFolder) {
        Map<String, Integer> numbers = new HashMap<>();
        for (String word : NUMBERS.keySet()) {
            section.optional(word, text -> number(word, text)).ifPresent(number -> numbers.put(word, number));
        }
        return new ForTask(
                section.optional("folder", text -> LocalPaths.resolve(base, text))
                        .orElse(usualFolder),
                numbers);
    }

    static int number(String word, String text) {
        return (int) ValueParsers.integer(text, requireNonNull(NUMBERS.get(word)), Integer.MAX_VALUE);
    }
}
