package dev.recordferry.follow;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import dev.recordferry.api.Command;
import dev.recordferry.api.FollowerListener;
import dev.recordferry.api.Update;
import dev.recordferry.database.bson.Documents;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** A listener that rebuilds the collection, and lists its calls. */
class Replica implements FollowerListener {
    final Map<String, String> documents = new ConcurrentHashMap<>();
    final List<String> calls = new CopyOnWriteArrayList<>();
    final List<Update> updates = new CopyOnWriteArrayList<>();

    static Map<String, String> contents(MongoCollection<BsonDocument> collection) {
        Map<String, String> all = new HashMap<>();
        collection.find().forEach(document -> all.put(Documents.key(document.get("_id")), Documents.json(document)));
        return all;
    }

    /** Sees each call first, and may refuse or hold it. */
    void before(String call) throws Exception {}

    private void take(String operation, BsonValue id, BsonDocument document) throws Exception {
        String key = Documents.key(id);
        before(operation + " " + key);
        documents.compute(key, (unused, old) -> document == null ? null : Documents.json(document));
        calls.add(operation + " " + key);
    }

    @Override
    public void exportDocument(BsonDocument document) throws Exception {
        take("export", document.get("_id"), document);
    }

    @Override
    public void insert(BsonDocument document) throws Exception {
        take("insert", document.get("_id"), document);
    }

    @Override
    public void update(Update update) throws Exception {
        updates.add(update);
        take("update", update.id(), update.document());
    }

    @Override
    public void delete(BsonValue id) throws Exception {
        take("delete", id, null);
    }

    @Override
    public void command(Command command) {
        documents.clear();
        calls.add(command.operation() + (command.to() == null ? "" : " " + command.from() + " " + command.to()));
    }

    void awaitCall(String call) {
        Followed.eventually(() -> assertThat(calls).contains(call));
    }
}
