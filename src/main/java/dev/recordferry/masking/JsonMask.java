package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Masks places in a JSON document. It replaces values in the text and copies all else, so order, spacing and repeated
 * keys stay as the engine gave them. A rule holds for everything below its place, unless a deeper place has its own.
 */
final class JsonMask implements ValueMask.OfText {
    /**
     * What happens at one path.
     *
     * @param strings null to keep what is there
     * @param numbers null if a number is masked as a string
     * @param erases whether an object or array there becomes null as a whole
     */
    record Place(
            List<String> steps,
            @Nullable ValueMask strings,
            @Nullable ValueMask numbers,
            boolean erases) implements PathProgress.Rule {
        @Override
        public boolean masks() {
            return strings != null;
        }
    }

    /** An open object or array. */
    private record Level(
            List<PathProgress<Place>> open, @Nullable Place rule, int start, int written, int copied) {}

    /** Of places that end at one value, the one with the most named steps wins, and then one that masks. */
    private static final Comparator<Place> CLOSEST = Comparator.comparing((Place place) ->
                    place.steps().stream().filter(step -> !step.contains("*")).count())
            .thenComparing(Place::masks);

    private final List<PathProgress<Place>> roots;

    JsonMask(List<Place> places) {
        roots = PathProgress.atTheTop(places);
    }

    @Override
    public String apply(String json) {
        try (JsonParser parser = JsonText.parser(json)) {
            return new Pass(json, parser).run();
        } catch (IOException e) {
            throw new Unsuited("a value is not JSON");
        }
    }

    private final class Pass {
        private final String json;
        private final JsonParser parser;
        private final StringBuilder out = new StringBuilder();
        private final Deque<Level> levels = new ArrayDeque<>();
        private int copied;

        Pass(String json, JsonParser parser) {
            this.json = json;
            this.parser = parser;
        }

        String run() throws IOException {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isStructEnd()) {
                    levels.pop();
                } else if (token == JsonToken.FIELD_NAME) {
                    key();
                } else {
                    value(token);
                }
            }
            return out.append(json, copied, json.length()).toString();
        }

        /** A masked object whose keys are data would carry them out, so it becomes null. */
        private void key() throws IOException {
            Level object = levels.element();
            if (object.rule() != null
                    && !JsonText.FIELD_NAME.matcher(parser.currentName()).matches()) {
                do {
                    parser.nextToken();
                    parser.skipChildren();
                } while (parser.nextToken() == JsonToken.FIELD_NAME);
                levels.pop();
                out.setLength(object.written());
                copied = object.copied();
                replace(object.start(), tokenStart() + 1, "null");
            }
        }

        private void value(JsonToken token) throws IOException {
            Level parent = levels.peek();
            List<PathProgress<Place>> open = new ArrayList<>();
            Place rule = parent == null ? null : parent.rule();
            Place ended = null;
            for (PathProgress<Place> progress : parent == null ? roots : step(parent.open(), token)) {
                if (!progress.arrived()) {
                    open.add(progress);
                } else if (ended == null || CLOSEST.compare(progress.rule(), ended) > 0) {
                    ended = progress.rule();
                }
            }
            if (ended != null) {
                rule = ended.masks() ? ended : null;
            }
            int start = tokenStart();
            if (!token.isStructStart()) {
                if (rule != null && token != JsonToken.VALUE_NULL) {
                    String text = parser.getText();
                    int end = token == JsonToken.VALUE_STRING
                            ? (int) parser.currentLocation().getCharOffset()
                            : start + text.length();
                    replace(start, end, scalar(rule, token, text));
                }
            } else if (rule != null && rule.erases()) {
                parser.skipChildren();
                replace(start, tokenStart() + 1, "null");
            } else if (rule == null && open.isEmpty()) {
                parser.skipChildren();
            } else {
                levels.push(new Level(open, rule, start, out.length(), copied));
            }
        }

        private List<PathProgress<Place>> step(List<PathProgress<Place>> open, JsonToken token) {
            var context = token.isStructStart() ? parser.getParsingContext().getParent() : parser.getParsingContext();
            String key = context.inArray() ? Integer.toString(context.getCurrentIndex()) : context.getCurrentName();
            return PathProgress.below(open, key, context.inArray());
        }

        private int tokenStart() {
            return (int) parser.currentTokenLocation().getCharOffset();
        }

        private void replace(int start, int end, String replacement) {
            out.append(json, copied, start).append(replacement);
            copied = end;
        }
    }

    /** No rule can hide one of two truth values, or a number with an exponent, so those become null. */
    private static String scalar(Place rule, JsonToken token, String text) {
        if (token.isBoolean()
                || (token.isNumeric() && !NumberRules.PLAIN.matcher(text).matches())) {
            return "null";
        }
        if (token.isNumeric() && rule.numbers() != null) {
            return String.valueOf(rule.numbers().apply(text));
        }
        String masked = requireNonNull(rule.strings()).apply(text);
        return masked == null ? "null" : JsonText.quote(masked);
    }
}
