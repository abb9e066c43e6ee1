package dev.recordferry.database.mongodb;

import com.mongodb.bulk.BulkWriteError;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Collation;
import com.mongodb.client.model.CollationAlternate;
import com.mongodb.client.model.CollationCaseFirst;
import com.mongodb.client.model.CollationMaxVariable;
import com.mongodb.client.model.CollationStrength;
import com.mongodb.client.model.Filters;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.Constraint;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** Finds the documents that hold a value of a unique index. The server's error names only the index. */
record UniqueIndex(String name, BsonDocument specification) {
    static Optional<UniqueIndex> namedIn(BulkWriteError error, Table collection) {
        String message = StringUtils.substringAfter(error.getMessage(), " index: ");
        return collection.constraints().stream()
                .filter(index -> index.kind() == Constraint.Kind.UNIQUE_INDEX)
                .filter(index -> message.startsWith(index.name() + " dup key")
                        || message.startsWith(index.name() + " collation"))
                .findFirst()
                .map(index -> new UniqueIndex(index.name(), Documents.parse(index.definition())));
    }

    /** The ids of the other documents that share a value with this one in each field of the index. */
    List<BsonValue> holders(MongoCollection<RawBsonDocument> collection, BsonDocument document) {
        List<Bson> conditions = new ArrayList<>();
        Set<String> fields = specification.getDocument("key").keySet();
        for (String field : fields) {
            conditions.add(Filters.or(values(document, List.of(field.split("\\.", -1)))
                    .<Bson>map(value -> new BsonDocument(field, new BsonDocument("$eq", value)))
                    .toList()));
        }
        if (CollectionInfo.isSet(specification, "sparse")) {
            conditions.add(Filters.or(fields.stream().map(Filters::exists).toList()));
        }
        conditions.add(specification.getDocument("partialFilterExpression", new BsonDocument()));
        List<BsonValue> ids = Queries.findIds(collection, Filters.and(conditions))
                .collation(collation())
                .map(Queries::id)
                .into(new ArrayList<>());
        ids.removeIf(id -> Documents.key(id).equals(StagingTable.key(document)));
        return ids;
    }

    /** Whether all of them conflict. With a compound index, one may match only across an array's elements. */
    boolean allConflict(List<BsonValue> holders) {
        return holders.size() == 1
                || (!holders.isEmpty() && specification.getDocument("key").size() == 1);
    }

    /** The index entries for a path: each element of an array, and null for a missing field. */
    private static Stream<BsonValue> values(@Nullable BsonValue value, List<String> path) {
        if (value instanceof BsonArray array && !array.isEmpty()) {
            if (path.isEmpty()) {
                return array.stream();
            }
            int index = NumberUtils.toInt(path.get(0), -1);
            return index >= 0 && index < array.size()
                    ? values(array.get(index), path.subList(1, path.size()))
                    : array.stream().flatMap(element -> values(element, path));
        }
        if (path.isEmpty()) {
            return Stream.of(value == null || value.getBsonType() == BsonType.UNDEFINED ? BsonNull.VALUE : value);
        }
        return values(
                value instanceof BsonDocument inner ? inner.get(path.get(0)) : null, path.subList(1, path.size()));
    }

    private Collation collation() {
        BsonDocument given = CollectionInfo.collation(specification);
        Collation.Builder collation = Collation.builder();
        given.forEach((option, value) -> {
            String text = value.isString() ? value.asString().getValue() : "";
            boolean on = value.equals(BsonBoolean.TRUE);
            switch (option) {
                case "locale" -> collation.locale(text);
                case "strength" ->
                    collation.collationStrength(
                            CollationStrength.fromInt(value.asNumber().intValue()));
                case "caseFirst" -> collation.collationCaseFirst(CollationCaseFirst.fromString(text));
                case "alternate" -> collation.collationAlternate(CollationAlternate.fromString(text));
                case "maxVariable" -> collation.collationMaxVariable(CollationMaxVariable.fromString(text));
                case "caseLevel" -> collation.caseLevel(on);
                case "numericOrdering" -> collation.numericOrdering(on);
                case "normalization" -> collation.normalization(on);
                case "backwards" -> collation.backwards(on);
                default -> {}
            }
        });
        return collation.build();
    }
}
