package dev.recordferry.masking.documents;

import static java.util.Objects.requireNonNull;

import dev.recordferry.config.SettingsException;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.masking.rules.Rules;
import dev.recordferry.masking.table.RowMasker;
import dev.recordferry.masking.value.UnsuitableRuleException;
import dev.recordferry.masking.value.ValueMask;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * Masks the documents of one collection, and lets no undecided field be exported.
 *
 * @param unique the fields that must stay distinct, even while they are withheld
 * @param refusal the error for a document with an undecided field; null if such fields are withheld
 */
public record DocumentMask(
        List<FieldLine> lines,
        List<List<String>> unique,
        FieldsWithoutLine found,
        @Nullable Function<BsonDocument, SettingsException> refusal,
        Rules rules)
        implements ValueMask.OfText {

    DocumentMask with(List<FieldLine> others) {
        return new DocumentMask(others, unique, found, refusal, rules);
    }

    @Override
    public String apply(String json) {
        BsonDocument masked = mask(Documents.parse(json));
        return refusal == null || lines.stream().anyMatch(FieldLine::masks) ? Documents.json(masked) : json;
    }

    /** Masks a document's key, which is its {@code _id}. */
    String key(String key) {
        BsonValue original = Documents.id(key);
        BsonValue masked = mask(new BsonDocument(Documents.ID, original)).get(Documents.ID);
        if (masked == null || (masked.isNull() && !original.isNull())) {
            throw new UnsuitableRuleException("the rule does not suit an _id of the type "
                    + original.getBsonType().name().toLowerCase(Locale.ROOT));
        }
        return Documents.key(masked);
    }

    /** The masked fields of a document that has been masked, each as {@code path=value}. */
    List<String> maskedFields(String json) {
        List<String> maskedFields = new ArrayList<>();
        DocumentWalker.walk(Documents.parse(json), lines, new DocumentWalker.Visitor() {
            @Override
            public BsonValue masked(FieldLine line, BsonValue value) {
                maskedFields.add(line.path().substring(1) + "="
                        + (value.isString() ? value.asString().getValue() : Documents.key(value)));
                return value;
            }
        });
        return maskedFields;
    }

    private BsonDocument mask(BsonDocument document) {
        return DocumentWalker.walk(document, lines, new DocumentWalker.Visitor() {
            @Override
            public BsonValue masked(FieldLine line, BsonValue value) {
                return requireNonNull(line.mask()).apply(value);
            }

            @Override
            public String maskedKey(DocumentWalker.Path path, String key) {
                return requireNonNull(rules.forKeys().apply(key));
            }

            @Override
            public @Nullable BsonValue undecided(DocumentWalker.Path path, BsonValue value) {
                if (refusal != null) {
                    throw new RowMasker.Refusal(refusal.apply(document));
                }
                found.addUndecided(path);
                return withheld(path.keys(), value);
            }

            @Override
            public void exempt(DocumentWalker.Path path, BsonValue value) {
                found.addExempt(path, value);
            }
        });
    }

    /** Only hashes of the unique fields at or below these keys; null if there are none. */
    private @Nullable BsonValue withheld(List<String> keys, BsonValue value) {
        if (unique.stream().noneMatch(field -> startsWith(field, keys) || startsWith(keys, field))) {
            return null;
        }
        if (unique.stream().anyMatch(field -> startsWith(keys, field))) {
            return value.isNull()
                    ? value
                    : new BsonString(rules.keys().hash(Documents.key(value)).hex());
        }
        if (value instanceof BsonArray array) {
            return new BsonArray(array.stream()
                    .map(element -> withheld(keys, element))
                    .filter(element -> element != null)
                    .toList());
        }
        BsonDocument rest = new BsonDocument();
        (value instanceof BsonDocument object ? object : new BsonDocument()).forEach((key, member) -> {
            List<String> below = new ArrayList<>(keys);
            below.add(key);
            BsonValue hashed = withheld(below, member);
            if (hashed != null) {
                rest.put(key, hashed);
            }
        });
        return rest.isEmpty() ? null : rest;
    }

    private static boolean startsWith(List<String> keys, List<String> start) {
        return keys.size() >= start.size() && keys.subList(0, start.size()).equals(start);
    }
}
