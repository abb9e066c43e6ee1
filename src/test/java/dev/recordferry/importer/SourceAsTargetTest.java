package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.MongoDb;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The source's URL was pasted as the target's. */
class SourceAsTargetTest {
    private static final String CUSTOMERS =
            "CREATE TABLE customer (id int PRIMARY KEY, email varchar(80)); INSERT INTO customer VALUES (1, 'ann@corp.test')";
    private static final List<String> COMMANDS =
            List.of("check", "import", "import --adopt", "import --resync", "import --dry-run", "verify");

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void isRefusedBeforeAndAfterTheFirstRun(Engine engine) {
        try (Sync sync = pasted(engine)) {
            sync.refuses("check", "is the source itself");
            sync.export();

            COMMANDS.forEach(command -> sync.refuses(command, "is the source itself", "databases.target.url"));
            sync.importer("restoredFromSource", true).refuses("import --adopt", "is the source itself");

            assertThat(sync.target.rows(
                            "SELECT table_name FROM information_schema.tables WHERE LOWER(table_name) LIKE 'recordferry%'"
                                    + (engine == Engine.MARIADB ? " AND table_schema = DATABASE()" : "")))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void isRefusedForRunsOfTheFirstRelease(Engine engine) throws IOException {
        try (Sync sync = pasted(engine)) {
            sync.export();
            asFirstRelease(sync);

            sync.refuses("import --adopt", "has the source's identity");
            sync.importer("restoredFromSource", true).refuses("import --adopt", "export once with this version");

            sync.export().says("No changes since run 1");
            sync.refuses("import --adopt", "is the source itself");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void isRefusedOnMongoDbByAnyAddress(boolean replicaSet) {
        MongoDb source = replicaSet ? MongoDb.onReplicaSet() : MongoDb.onStandalone();
        try (Sync sync = new Sync(source, source, folder)) {
            source.insert("customer", "{_id: 1}");
            sync.set("databases.target.url", source.url().replace("127.0.0.1", "localhost"));
            sync.refuses("check", "is the source itself");
            sync.export();

            sync.importer("restoredFromSource", true).refuses("import --adopt", "is the source itself");
            assertThat(source.database.listCollectionNames()).containsExactly("customer");

            MongoDb neighbour = new MongoDb(source.server);
            sync.database("target", neighbour)
                    .importer("restoredFromSource", null)
                    .importRuns();
            assertThat(neighbour.content()).isEqualTo(source.content());
        }
    }

    /** The target is the exporter's database, by another address. */
    private Sync pasted(Engine engine) {
        Sync sync = new Sync(engine, folder);
        sync.target.run(CUSTOMERS);
        String url = sync.target.url().replace("127.0.0.1", "localhost").replace("/target", "/./target");
        return sync.database("source", sync.target).set("databases.source.url", url);
    }

    /** Rewrites the only run and the heartbeat without the members that the first release lacked. */
    static void asFirstRelease(Sync sync) throws IOException {
        for (Map.Entry<String, Boolean> file :
                Map.of("heartbeat.json", false, "runs/0000000001.json", true).entrySet()) {
            Path path = sync.prefix().resolve(file.getKey());
            String json = ((ObjectNode) new ObjectMapper().readTree(path.toFile()))
                    .remove(List.of("origin", "exported", "checksum"))
                    .toString();
            String body = json.substring(0, json.length() - 1);
            Files.writeString(
                    path,
                    body + (file.getValue() ? ",\"checksum\":\"" + DigestUtils.sha256Hex(body) + "\"" : "") + "}\n");
        }
    }
}
