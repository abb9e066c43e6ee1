package dev.recordferry.database.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.recordferry.config.DatabaseSettings;
import dev.recordferry.config.Secret;
import dev.recordferry.config.SettingsException;
import dev.recordferry.testing.MongoDb;
import dev.recordferry.testing.MongoServer;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica set that asks for passwords, and has a tiny oplog. */
class MongoAccessTest {
    private static final String PASSWORD = "p@ss/w:rd 100%+?";

    @Test
    void theLeastRolesWillDoAndALostPositionIsTold(@TempDir Path folder) throws IOException {
        Path key = Files.createFile(
                folder.resolve("key"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.writeString(key, "onlyForThisTest");
        try (MongoServer server = MongoServer.replicaSet("--keyFile=" + key, "--oplogSize=1", "--syncdelay=1");
                MongoClient root = MongoClients.create("mongodb://root:root@" + server.host())) {
            server.admin(Document.parse(
                    "{createUser: 'root', pwd: 'root', roles: ['root'], mechanisms: ['SCRAM-SHA-256']}"));
            MongoDb from = new MongoDb(server, user(root.getDatabase("shop"), "reader", "read"));
            MongoDb to = new MongoDb(server, user(root.getDatabase("copy"), "owner", "readWrite"));
            Sync sync = new Sync(from, to, folder).exporter("capture", "log");
            from.run(MongoSyncTest.uniqueIndex("c", "n"));
            from.insert("c", "{_id: 1, n: 1}", "{_id: 2, n: 2}");

            sync.command("export").failed(1, "lacks a privilege", "{role: \"read\", db: \"shop\"}");
            sync.set("databases.source.user", "reader").set("databases.source.password", "wrong" + PASSWORD);
            assertThat(sync.command("export", "--verbose").output())
                    .contains("refuses the user or the password")
                    .doesNotContain("w:rd", "w%3Ard");
            sync.set("databases.source.password", PASSWORD)
                    .set("databases.target.url", to.url().replace("//", "//owner:p%40ss%2Fw%3Ard%20100%25%2B%3F@"));
            sync.ferryAndCompare();
            from.set("c", 1, "{n: 3}");
            // As a killed importer leaves it.
            to.set("recordferry_ledger", "'primary'", "{holder: 'killed'}");
            sync.ferryAndCompare();
            assertThat(sync.command("check").succeeded().output()).doesNotContain("w:rd", "w%3Ard");

            Object setId = root.getDatabase("admin")
                    .runCommand(new Document("replSetGetConfig", 1))
                    .getEmbedded(List.of("config", "settings", "replicaSetId"), Object.class);
            assertThat(Sync.text(sync.prefix().resolve("runs/0000000001.json"))).contains(setId + "/shop");

            from.delete("c", "{_id: 2}");
            MongoCollection<Document> oplog = root.getDatabase("local").getCollection("oplog.rs");
            await().atMost(Duration.ofMinutes(2)).until(() -> {
                root.getDatabase("other").getCollection("noise").insertOne(new Document("x", new byte[200_000]));
                return oplog.find(new Document("ns", "shop.c")).first() == null;
            });
            sync.command("export").failed(1, "no longer goes back", "export --full");
            sync.export("--full");
            sync.importRuns().says("1 deleted");
            sync.export().says("No changes");
        }
    }

    private static MongoDatabase user(MongoDatabase database, String name, String role) {
        database.runCommand(new Document("createUser", name)
                .append("pwd", PASSWORD)
                .append("roles", List.of(role))
                .append("mechanisms", List.of("SCRAM-SHA-256")));
        return database;
    }

    /** None of them is ever connected to. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "u:hunter2@127.0.0.1:1",
                "u:hunter2@127.0.0.1:1/",
                "u:hun/ter2@127.0.0.1:1/db",
                "u:hunter2@/db",
                "u:hunter2@127.0.0.1:1/db.c"
            })
    void aUrlThatWillNotDoIsNotQuoted(String rest) {
        assertThatThrownBy(() ->
                        Connections.source(new DatabaseSettings("db", new Secret("mongodb://" + rest), null, null)))
                .isInstanceOf(SettingsException.class)
                .hasMessageContaining("must name the hosts and one database")
                .hasMessageNotContaining("ter2")
                .hasNoCause();
    }
}
