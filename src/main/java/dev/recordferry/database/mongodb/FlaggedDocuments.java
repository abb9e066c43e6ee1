package dev.recordferry.database.mongodb;

import com.mongodb.client.model.Filters;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bson.BsonValue;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * Reads documents with a flag for each condition, which on MongoDB only a filter can evaluate. It first queries which
 * ids match each condition, and then fetches the documents with a filter that requires the same results. So the flags
 * hold for the version that is read; a document that changed in between is queried again.
 */
record FlaggedDocuments(MongoSnapshot snapshot, Table table, Bson where, List<Bson> conditions) {
    private static final int BATCH = 1000;

    LineReader of(LineReader ids) {
        return new LineReader() {
            private final Set<BsonValue> pending = new LinkedHashSet<>();
            private LineReader batch = () -> null;

            @Override
            public byte @Nullable [] next() {
                byte[] line = batch.next();
                while (line == null && refill()) {
                    batch.close();
                    batch = fetch(pending);
                    line = batch.next();
                }
                return line;
            }

            private boolean refill() {
                if (!pending.isEmpty()) {
                    pending.retainAll(matching(pending, where));
                }
                for (byte[] id; pending.size() < BATCH && (id = ids.next()) != null; ) {
                    pending.add(Queries.id(id));
                }
                return !pending.isEmpty();
            }

            @Override
            public void close() {
                batch.close();
                ids.close();
            }
        };
    }

    /** Removes each id as its document is read. */
    private LineReader fetch(Set<BsonValue> pending) {
        List<Set<BsonValue>> matches = conditions.stream()
                .map(condition -> matching(pending, condition))
                .toList();
        Map<String, List<BsonValue>> byFlags = new LinkedHashMap<>();
        for (BsonValue id : pending) {
            StringBuilder flags = new StringBuilder();
            matches.forEach(ids -> flags.append(ids.contains(id) ? '1' : '0'));
            byFlags.computeIfAbsent(flags.toString(), absent -> new ArrayList<>())
                    .add(id);
        }
        List<Column> idFirst = Stream.concat(MongoSnapshot.onlyIds(table).columns().stream(), table.columns().stream())
                .toList();
        List<Supplier<LineReader>> parts = new ArrayList<>();
        byFlags.forEach((flags, ids) -> parts.add(() -> snapshot.find(table.withColumns(idFirst), filter(ids, flags))
                .filter(line -> pending.remove(Queries.id(line)))
                .map(line -> Lines.joinFields(new byte[][] {
                    Arrays.copyOfRange(line, Lines.fieldStart(line, 1), line.length), Lines.field(flags)
                }))));
        return LineReader.concat(parts);
    }

    private Bson filter(List<BsonValue> ids, String flags) {
        List<Bson> all = new ArrayList<>(List.of(Queries.withIds(ids), where));
        for (int i = 0; i < flags.length(); i++) {
            all.add(flags.charAt(i) == '1' ? conditions.get(i) : Filters.nor(conditions.get(i)));
        }
        return Filters.and(all);
    }

    private Set<BsonValue> matching(Set<BsonValue> ids, Bson condition) {
        Set<BsonValue> found = new HashSet<>();
        snapshot.find(MongoSnapshot.onlyIds(table), Filters.and(Queries.withIds(ids), condition))
                .forEach(line -> found.add(Queries.id(line)));
        return found;
    }
}
