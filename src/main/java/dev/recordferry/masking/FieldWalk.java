package dev.recordferry.masking;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Goes through a document, and finds the line that holds for each value: that of the deepest place above it. */
final class FieldWalk {
    /** What becomes of the values. Arrays add no step to a path. */
    interface Visitor {
        /** A value, or under the rule {@code null} also an object or array, that a line masks. */
        BsonValue masked(FieldLine line, List<String> path, BsonValue value);

        /** A value that no line speaks of. Nulls and empty places tell nothing, and come only under a key that is data. */
        void undecided(List<String> path, BsonValue value);

        /** A line's path has led to some value, whichever line then holds for it. */
        default void reached(FieldLine line) {}
    }

    private final Visitor visitor;
    private final List<String> path = new ArrayList<>();

    private FieldWalk(Visitor visitor) {
        this.visitor = visitor;
    }

    /** Changes the document in place. */
    static void through(BsonDocument document, List<FieldLine> lines, Visitor visitor) {
        new FieldWalk(visitor).members(document, PathProgress.atTheTop(lines), null);
    }

    private void members(BsonDocument object, List<PathProgress<FieldLine>> open, @Nullable FieldLine above) {
        for (Map.Entry<String, BsonValue> member : object.entrySet()) {
            path.add(member.getKey());
            member.setValue(value(member.getValue(), PathProgress.below(open, member.getKey(), false), above));
            path.remove(path.size() - 1);
        }
    }

    private BsonValue value(BsonValue value, List<PathProgress<FieldLine>> arrived, @Nullable FieldLine above) {
        List<PathProgress<FieldLine>> open = new ArrayList<>();
        FieldLine ended = null;
        for (PathProgress<FieldLine> progress : arrived) {
            if (!progress.arrived()) {
                open.add(progress);
            } else {
                visitor.reached(progress.rule());
                if (ended == null || FieldLine.BEST_FIRST.compare(progress.rule(), ended) < 0) {
                    ended = progress.rule();
                }
            }
        }
        FieldLine line = ended == null ? above : ended;
        BsonMask mask = line == null ? null : line.mask();
        if (line != null && mask == null && open.isEmpty()) {
            return value;
        }
        boolean container = value.isDocument() || value.isArray();
        if (line != null && mask != null && (!container || mask.erases())) {
            return visitor.masked(line, path, value);
        }
        boolean tells = isEmpty(value) ? !path.stream().allMatch(FieldWalk::namesAField) : !container;
        if (line == null && tells) {
            visitor.undecided(path, value);
        }
        if (value.isArray()) {
            BsonArray array = value.asArray();
            for (int i = 0; i < array.size(); i++) {
                array.set(i, value(array.get(i), PathProgress.below(open, Integer.toString(i), true), line));
            }
        } else if (value.isDocument()) {
            // A masked object whose keys are data would carry them out.
            if (mask != null && !value.asDocument().keySet().stream().allMatch(FieldWalk::namesAField)) {
                open.forEach(progress -> visitor.reached(progress.rule()));
                return BsonNull.VALUE;
            }
            members(value.asDocument(), open, line);
        }
        return value;
    }

    private static boolean isEmpty(BsonValue value) {
        return value.isNull()
                || (value.isArray() && value.asArray().isEmpty())
                || (value.isDocument() && value.asDocument().isEmpty());
    }

    /** As against a key that is data itself, such as an address or a number. */
    static boolean namesAField(String key) {
        return JsonText.FIELD_NAME.matcher(key).matches();
    }
}
