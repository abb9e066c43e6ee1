package dev.recordferry.app.monitor;

import dev.recordferry.app.status.State;
import dev.recordferry.app.status.Tone;
import dev.recordferry.model.runlog.RunEntry;
import java.util.Locale;

/** How the page marks a state: with a colour, an icon and a word, so that no meaning depends on colour alone. */
enum Badge {
    GOOD("M3 8.5l3.5 3.5L13 4.5"),
    BUSY("M8 2a6 6 0 1 0 .01 0M8 5.5V8l1.5 1.5"),
    QUIET("M4 8h8"),
    WARNING("M8 2v6.5M8 12.5v.1"),
    BAD("M4 4l8 8M12 4l-8 8");

    /** An SVG path in a square of 16. */
    private final String path;

    Badge(String path) {
        this.path = path;
    }

    static Badge of(Tone tone) {
        return switch (tone) {
            case GOOD -> GOOD;
            case BUSY -> BUSY;
            case QUIET -> QUIET;
            case UNKNOWN -> WARNING;
            case BAD -> BAD;
        };
    }

    static Badge of(RunEntry.Result result) {
        return switch (result) {
            case DONE, IDLE -> GOOD;
            case WARNING -> WARNING;
            case FAILED -> BAD;
        };
    }

    static Html pill(State state) {
        return of(state.tone()).pill(state.label());
    }

    Html pill(String text) {
        return Html.of("<span class=\"pill %s\">%s%s</span>", cssClass(), icon(), text);
    }

    Html icon() {
        return Html.of("<svg class=\"icon\" viewBox=\"0 0 16 16\" aria-hidden=\"true\"><path d=\"%s\"/></svg>", path);
    }

    String path() {
        return path;
    }

    String cssClass() {
        return name().toLowerCase(Locale.ROOT);
    }
}
