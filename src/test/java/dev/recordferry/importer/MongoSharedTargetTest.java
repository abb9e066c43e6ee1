package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import dev.recordferry.testing.MongoDb;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.bson.BsonDocument;

class MongoSharedTargetTest extends SharedTargetContract {
    @Override
    protected Sync newSync(Path folder) {
        return MongoDb.standaloneSync(folder);
    }

    @Override
    protected void createTables() {}

    @Override
    protected void insert(String collection, int id) {
        ((MongoDb) source).insert(collection, "{_id: " + id + "}");
    }

    @Override
    protected String holder() {
        return "held by process " + ProcessHandle.current().pid();
    }

    /** Does what the shell would. */
    @Override
    protected void follow(Result refusal, String words) {
        String statement = statementAfter(refusal, words);
        assertThat(statement).startsWith("db.recordferry_ledger.");
        List<BsonDocument> ids = Pattern.compile("\\{\"_id\": \"\\w+\"}")
                .matcher(statement)
                .results()
                .map(found -> BsonDocument.parse(found.group()))
                .toList();
        MongoCollection<BsonDocument> ledger =
                ((MongoDb) target).database.getCollection("recordferry_ledger", BsonDocument.class);
        if (statement.contains("replaceOne")) {
            BsonDocument entry = ledger.findOneAndDelete(ids.get(1));
            entry.putAll(ids.get(0));
            ledger.insertOne(entry);
        } else {
            ledger.deleteOne(ids.get(0));
        }
    }
}
