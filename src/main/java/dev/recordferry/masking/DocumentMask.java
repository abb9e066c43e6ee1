package dev.recordferry.masking;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.Documents;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Masks the documents of one collection, and lets none pass that has a field on which nobody has decided. */
final class DocumentMask implements ValueMask.OfText {
    /** A document has a field with no line that earlier runs did not have. */
    static final class NewField extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final SettingsException refusal;

        private NewField(SettingsException refusal) {
            this.refusal = refusal;
        }
    }

    private final List<FieldLine> lines;
    private final Function<BsonDocument, SettingsException> refuse;
    private volatile Set<String> known;

    /**
     * @param known the paths that leave unmasked though no line speaks of them
     * @param refuse is given the document with another
     */
    DocumentMask(List<FieldLine> lines, Set<String> known, Function<BsonDocument, SettingsException> refuse) {
        this.lines = lines;
        this.known = known;
        this.refuse = refuse;
    }

    List<FieldLine> lines() {
        return lines;
    }

    Set<String> known() {
        return known;
    }

    /** @param found all that the documents have now. One that they had stays known, unless a line may speak of it. */
    void know(Set<String> found) {
        known = Stream.concat(
                        found.stream(),
                        known.stream()
                                .filter(path -> lines.stream().noneMatch(line -> line.overlaps(FieldLine.steps(path)))))
                .collect(toSet());
    }

    @Override
    public String apply(String json) {
        BsonDocument document = Documents.parse(json);
        mask(document, path -> {
            if (!known.contains(FieldSurvey.path(path))) {
                throw new NewField(refuse.apply(Documents.parse(json)));
            }
        });
        return lines.stream().anyMatch(FieldLine::masks) ? Documents.json(document) : json;
    }

    /** The key of a document, as its masked {@code _id} gives it. */
    String key(String key) {
        BsonValue original = Documents.id(key);
        BsonDocument document = new BsonDocument(Documents.ID, original).clone();
        mask(document, path -> {});
        BsonValue masked = requireNonNull(document.get(Documents.ID));
        if (masked.isNull() && !original.isNull()) {
            throw new Unsuited("the rule does not suit an _id of the type "
                    + original.getBsonType().name().toLowerCase(Locale.ROOT));
        }
        return Documents.key(masked);
    }

    /** The masked places of a document that has been masked, each as {@code path=value}. */
    List<String> places(String json) {
        List<String> places = new ArrayList<>();
        walk(
                Documents.parse(json),
                (line, value) -> {
                    places.add(line.path().substring(1) + "="
                            + (value.isString() ? value.asString().getValue() : Documents.key(value)));
                    return value;
                },
                path -> {});
        return places;
    }

    private void mask(BsonDocument document, Consumer<List<String>> undecided) {
        walk(document, (line, value) -> requireNonNull(line.mask()).apply(value), undecided);
    }

    private void walk(
            BsonDocument document,
            BiFunction<FieldLine, BsonValue, BsonValue> masked,
            Consumer<List<String>> undecided) {
        FieldWalk.through(document, lines, new FieldWalk.Visitor() {
            @Override
            public BsonValue masked(FieldLine line, List<String> path, BsonValue value) {
                return masked.apply(line, value);
            }

            @Override
            public void undecided(List<String> path, BsonValue value) {
                undecided.accept(path);
            }
        });
    }
}
