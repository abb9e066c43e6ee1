package dev.recordferry.database.mongodb;

import com.mongodb.WriteConcern;
import com.mongodb.client.model.DeleteOneModel;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.WriteModel;
import dev.recordferry.database.Ledger;
import dev.recordferry.model.TableName;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonString;
import org.bson.Document;
import org.bson.conversions.Bson;

/** The collection of runs, with a document for each item. */
record MongoRunTable(Connections mongo, String importer) implements Ledger.RunTable {
    private static final TableName COLLECTION = new TableName("", NAME);

    @Override
    public List<Item> read(List<String> kinds) {
        Bson wanted = Filters.and(Filters.eq("importer", importer), Filters.in("kind", kinds));
        return mongo.query(
                COLLECTION,
                runs -> runs.find(wanted, Document.class)
                        .map(found -> new Item(
                                new Key(found.getString("kind"), found.getString("began")), found.getString("content")))
                        .into(new ArrayList<Item>()));
    }

    /** It does not wait for a majority, since no import depends on it. */
    @Override
    public void write(List<Key> removed, List<Item> written) {
        List<WriteModel<Document>> writes = new ArrayList<>();
        removed.forEach(key -> writes.add(new DeleteOneModel<>(withId(key))));
        for (Item item : written) {
            Document document = new Document("importer", importer)
                    .append("kind", item.key().kind())
                    .append("began", item.key().began())
                    .append("content", item.content());
            writes.add(new ReplaceOneModel<>(withId(item.key()), document, new ReplaceOptions().upsert(true)));
        }
        mongo.query(
                COLLECTION,
                runs -> runs.withDocumentClass(Document.class)
                        .withWriteConcern(WriteConcern.W1)
                        .bulkWrite(writes));
    }

    private Bson withId(Key key) {
        return Queries.withId(new BsonString(importer + "/" + key.kind() + "/" + key.began()));
    }

    @Override
    public UserData userData() {
        List<TableName> collections = mongo.call(() -> CollectionInfo.all(mongo)).keySet().stream()
                .filter(name -> !name.name().startsWith("recordferry_"))
                .toList();
        if (collections.isEmpty()) {
            return UserData.NO_TABLES;
        }
        return collections.stream()
                        .anyMatch(name -> mongo.query(name, all -> all.find().first() != null))
                ? UserData.ROWS
                : UserData.EMPTY_TABLES;
    }

    @Override
    public void close() {
        mongo.close();
    }
}
