package dev.recordferry.api;

import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A change to one document. To apply it, cut the truncated arrays first.
 *
 * @param set the new values by dotted path, such as {@code items.0.price}
 * @param removed the paths of the fields that were removed
 * @param truncated the new lengths of the arrays that were cut short, by path
 * @param replaced whether {@code document} takes the old one's place as a whole; the three above are then empty
 * @param document the document as it is now, which may include later changes; null if it is gone by now
 */
public record Update(
        BsonValue id,
        BsonDocument set,
        List<String> removed,
        Map<String, Integer> truncated,
        boolean replaced,
        @Nullable BsonDocument document) {}
