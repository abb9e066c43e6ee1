package dev.recordferry.masking;

import dev.recordferry.database.Documents;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** What a collection's indexes and options have to do with its masks. */
final class CollectionDefinition {
    private static final Set<String> OF_SHAPE_ONLY = Set.of("$exists", "$type");

    private CollectionDefinition() {}

    /** Without what may quote a masked field's values, or refuse or expire the masked ones. */
    static Table masked(Table collection, List<FieldLine> lines) {
        Predicate<String> masked =
                field -> lines.stream().anyMatch(line -> line.masks() && line.overlaps(steps(field)));
        return collection.withConstraints(collection.constraints().stream()
                .filter(constraint -> constraint.index()
                        ? !presumes(Documents.parse(constraint.definition()), masked)
                        : !constraint.name().startsWith("validat")
                                || lines.stream().noneMatch(FieldLine::masks))
                .toList());
    }

    /** The fields that tell documents apart, alone or with others. */
    static Stream<List<String>> uniqueFields(Table collection) {
        return Stream.concat(
                        Stream.of(Documents.ID),
                        collection.constraints().stream()
                                .filter(constraint -> constraint.kind() == Constraint.Kind.UNIQUE_INDEX)
                                .flatMap(index ->
                                        Documents.parse(index.definition()).getDocument("key").keySet().stream()))
                .map(CollectionDefinition::steps);
    }

    private static boolean presumes(BsonDocument index, Predicate<String> masked) {
        boolean expires = index.containsKey("expireAfterSeconds");
        return index.getDocument("key").entrySet().stream()
                        .anyMatch(field -> masked.test(field.getKey()) && (expires || isGeographic(field.getValue())))
                || compares(index.getDocument("partialFilterExpression", new BsonDocument()), masked);
    }

    private static boolean isGeographic(BsonValue kind) {
        return kind.isString() && kind.asString().getValue().startsWith("2d");
    }

    private static boolean compares(BsonDocument filter, Predicate<String> masked) {
        return filter.entrySet().stream().anyMatch(condition -> {
            BsonValue value = condition.getValue();
            if (condition.getKey().startsWith("$")) {
                return !value.isArray()
                        || value.asArray().stream().anyMatch(part -> compares(part.asDocument(), masked));
            }
            return masked.test(condition.getKey())
                    && !(value.isDocument()
                            && OF_SHAPE_ONLY.containsAll(value.asDocument().keySet()));
        });
    }

    private static List<String> steps(String dotted) {
        return List.of(StringUtils.split(dotted, '.'));
    }
}
