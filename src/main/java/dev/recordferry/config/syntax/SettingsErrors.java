package dev.recordferry.config.syntax;

import static java.util.stream.Collectors.joining;

import dev.recordferry.config.SettingsException;
import dev.recordferry.model.Problem;
import dev.recordferry.model.Wording;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects the errors in the settings, so that one message can list them all. */
public final class SettingsErrors {
    private static final int MAX_SHOWN = 100;

    private record Mistake(int line, String text) {}

    private final Set<Mistake> all = new LinkedHashSet<>();

    public void add(Assignment where, String problem) {
        add(where.line(), where + ": " + problem);
    }

    /** For a key that is missing, or a line whose key may not be shown. The line is 0 if there is none. */
    public void add(int line, String text) {
        all.add(new Mistake(line > 0 ? line : Integer.MAX_VALUE, text));
    }

    public void throwIfAny(String source) {
        if (all.isEmpty()) {
            return;
        }
        String list = all.stream()
                .sorted(Comparator.comparingInt(Mistake::line))
                .limit(MAX_SHOWN)
                .map(mistake -> "\n  " + mistake.text())
                .collect(joining());
        String more = all.size() > MAX_SHOWN ? "\n  ... and " + (all.size() - MAX_SHOWN) + " more." : "";
        throw new SettingsException(Problem.of(Wording.count(all.size(), "mistake"))
                .where("in " + source)
                .details(list + more));
    }
}
