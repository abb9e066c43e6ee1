package dev.recordferry.app.notify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.api.SaveFilter;
import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.database.jdbc.ConnectionErrors;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Row;
import dev.recordferry.storage.S3Server;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.MongoDb;
import dev.recordferry.testing.Plugin;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the status page and the webhook say of a failure. Every value, key and secret here contains MARKER. */
class FailureSummaryTest {
    private final TestWebhook webhook = new TestWebhook();

    @TempDir
    Path folder;

    @AfterEach
    void stopWebhook() {
        webhook.close();
    }

    private String summary(Sync sync, String... command) {
        webhook.posts.clear();
        assertThat(sync.set("notify.url", webhook.url()).command(command).code())
                .isPositive();
        assertThat(webhook.posts).hasSize(1);
        String text = webhook.posts.get(0).get("text").asText();
        assertThat(text).doesNotContainIgnoringCase("MARKER").doesNotContain("may quote", "jdbc:", "mongodb://");
        return text;
    }

    private String exportWith(Sync sync, String setting, String value) {
        return summary(sync, "export", "--set", "databases.source." + setting + "=" + value);
    }

    private static String onClosedPort(String url) {
        return url.replaceFirst(":\\d+/", ":" + TestWebhook.closedPort() + "/");
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "MARIADB"})
    void eachWayOfFailingToConnectIsToldApart(Engine engine) {
        try (Sync sync = new Sync(engine, folder)) {
            String url = sync.source.url().replaceFirst("\\?.*", "");
            String tls = engine == Engine.POSTGRES ? "?sslmode=verify-full" : "?sslMode=verify-full";
            assertThat(exportWith(sync, "password", "MARKER"))
                    .contains("refused the user or the password", "source.user and .password");
            assertThat(exportWith(sync, "url", url + "none"))
                    .containsAnyOf("no database of that name", "the database does not exist");
            assertThat(exportWith(sync, "url", onClosedPort(url))).contains("the server is down");
            assertThat(exportWith(sync, "url", url + tls)).contains("Check the TLS options");
        }
    }

    @Test
    void soTheyAreOnH2() {
        try (Sync sync = new Sync(Engine.H2, folder)) {
            sync.source.run("CREATE TABLE item (id int PRIMARY KEY)");
            assertThat(exportWith(sync, "password", "MARKER")).contains("The user or the password is wrong");
            assertThat(exportWith(sync, "url", "jdbc:h2:" + folder.resolve("none")))
                    .contains("does not exist");
            assertThat(exportWith(sync, "url", onClosedPort("jdbc:h2:tcp://127.0.0.1:0/shop")))
                    .contains("the server is down");
        }
    }

    @Test
    void onMongoDbTheyAreTooAndUndecidedFieldsAreOnlyCounted() {
        MongoDb source = MongoDb.onStandalone();
        source.insert("people", "{_id: 1, MARKER: 'MARKER'}");
        try (Sync sync = new Sync(source, Engine.H2.target(folder), folder)) {
            String url = source.url().replaceFirst("\\?.*", "") + "?serverSelectionTimeoutMS=500";
            assertThat(exportWith(sync, "url", onClosedPort(url))).contains("the server is down");
            sync.exporter("maskSecret", "MARKER-0123456789-0123456789").exporter("mask.people._id", "keep");
            assertThat(summary(sync, "export")).contains("No rule yet for 1 field of people", "--write-masks");
        }
    }

    @Test
    void anUnknownHostIsSaidToBeThat() {
        var database = SettingsFile.of(
                        folder, Map.of("recordferry.databases.db.url", "jdbc:postgresql://localhost/shop"))
                .databases()
                .get("db");
        SQLException failure = new SQLException("MARKER", "08001", new UnknownHostException("MARKER"));
        assertThat(new ConnectionErrors(database)
                        .unreachable("MARKER", failure)
                        .problem()
                        .summary())
                .contains("its host is unknown", "DNS")
                .doesNotContain("MARKER");
    }

    @Test
    void anExportNamesItsUndecidedColumnsAndDefinitionsTogether() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run("""
                    CREATE TABLE person (id int PRIMARY KEY, email text, note text);
                    INSERT INTO person VALUES (1, 'MARKER@corp.test', 'MARKER');
                    CREATE VIEW remote AS SELECT 'postgresql://app:MARKER-pw@db.corp.test/shop'::text AS link""");
            sync.exporter("maskSecret", "MARKER-0123456789-0123456789").exporter("mask.person.email", "email");
            assertThat(summary(sync, "export"))
                    .contains("mask.person.note=", "--write-masks", "remote", "excludedObjects=");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anImportNamesEveryKindOfViolationWithItsRemedy(Engine engine) {
        try (Sync sync = new Sync(engine, folder)) {
            sync.source.run("""
                    CREATE TABLE item (id varchar(20) PRIMARY KEY, name varchar(20));
                    CREATE TABLE note (id varchar(20) PRIMARY KEY, body varchar(20));
                    INSERT INTO item VALUES ('MARKER1', 'MARKER is long'), ('MARKER2', 'MARKER is too');
                    INSERT INTO note VALUES ('MARKER', NULL)""");
            sync.importer("createTables", false).export();
            assertThat(summary(sync, "import")).contains("no table", "item", "note", "createTables=true");
            sync.target.run("""
                    CREATE TABLE item (id varchar(20) PRIMARY KEY, name varchar(6));
                    CREATE TABLE note (id varchar(20) PRIMARY KEY, body varchar(20) NOT NULL)""");
            assertThat(summary(sync, "import"))
                    .contains("item.name: 2 rows with a value", "widen the column")
                    .contains("note.body: 1 row with no value", "allow NULL");
        }
    }

    @Test
    void scriptsKeysAndFilesSayWhatWentWrong() throws IOException {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.both("CREATE TABLE item (id int PRIMARY KEY, name text)");
            sync.source.run("INSERT INTO item VALUES (1, 'MARKER')");
            String key = "0123456789abcdef".repeat(4);
            sync.write("blocked", "");
            assertThat(summary(sync, "export", "--set", "storages.transfer.url=blocked"))
                    .contains("is not a folder");
            sync.export();

            sync.write("after.sql", "UPDATE item SET id = name::int;");
            assertThat(summary(sync, "import", "--set", "importers.primary.afterImport=after.sql"))
                    .contains("after.sql, line 1", "A value is invalid", "SQLSTATE 22P02");

            Files.writeString(sync.dataFiles().get(0), "MARKER");
            assertThat(summary(sync, "import")).contains("damaged", "--full");

            sync.set("storages.transfer.url", "sealed")
                    .exporter("encryptionKey", key)
                    .export();
            assertThat(summary(sync.importer("encryptionKey", "b" + key.substring(1)), "import"))
                    .contains("a key that is not in encryptionKey");
        }
    }

    @Test
    void aMissingGrantDoesNotHideUndecidedColumns() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder)) {
            sync.source.run("""
                    CREATE TABLE person (id int PRIMARY KEY, email text); GRANT SELECT ON person TO owner;
                    CREATE TABLE note (id int PRIMARY KEY, person int REFERENCES person, body text);
                    INSERT INTO person VALUES (1, 'MARKER'); INSERT INTO note VALUES (1, 1, 'MARKER')""");
            sync.set("databases.source.user", "owner");
            assertThat(summary(sync, "export"))
                    .contains("GRANT SELECT ON public.note TO owner")
                    .doesNotContain("decision");

            sync.exporter("maskSecret", "MARKER-0123456789-0123456789").exporter("mask.note.body", "keep");
            String[] both = {"GRANT SELECT ON public.note TO owner", "mask.person.email="};
            assertThat(summary(sync, "export")).contains(both).doesNotContain("note.body");
            sync.command("check").failed(1, both);
        }
    }

    @Test
    void aLostSlotAndAnExpiredRunSayHowToGoOn() {
        try (Sync sync = LogSync.postgres(folder)) {
            sync.source.run("CREATE TABLE item (id text PRIMARY KEY); INSERT INTO item VALUES ('MARKER')");
            sync.ferry();
            sync.source.run(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()");
            assertThat(summary(sync, "export")).contains("replication slot", "is gone", "export --restart");

            sync.exporter("capture", "scan").exporter("dataRetentionHours", 0).export("--full");
            sync.export("--full");
            assertThat(summary(sync, "import")).contains("Run 2", "expired", "--resync");
        }
    }

    @Test
    void aLockThatIsNotGrantedInTimeIsSaidToBeThat() {
        try (Sync sync = new Sync(Engine.POSTGRES, folder);
                Sql application = sync.target.open()) {
            sync.source.run("CREATE TABLE item (id text PRIMARY KEY); INSERT INTO item VALUES ('MARKER')");
            sync.export();
            sync.write("after.sql", "SET LOCAL lock_timeout = 1; SELECT pg_advisory_xact_lock(1), 'MARKER';");
            application.run("SELECT pg_advisory_lock(1)");
            assertThat(summary(sync.importer("afterImport", "after.sql"), "import"))
                    .contains("waited for a lock too long", "Another session holds");
        }
    }

    @Test
    void aStoreThatRefusesSaysWhy() {
        try (Sync sync = new Sync(Engine.H2, folder)) {
            sync.source.run("CREATE TABLE item (id int PRIMARY KEY)");
            sync.useS3(S3Server.shared(), S3Server.shared().endpoint());
            assertThat(summary(sync, "export", "--set", "storages.transfer.secretKey=MARKER"))
                    .contains("does not accept the keys", "accessKey and secretKey");
            assertThat(summary(sync, "import", "--set", "storages.transfer.url=s3://none"))
                    .contains("bucket none does not exist");
        }
    }

    @Test
    void aFilterThatThrowsIsNamedWithoutItsMessage() throws IOException {
        try (Sync sync = new Sync(Engine.H2, folder)) {
            sync.source.run("CREATE TABLE item (id varchar(9) PRIMARY KEY); INSERT INTO item VALUES ('MARKER')");
            sync.export();
            sync.write("picky/META-INF/services/" + SaveFilter.class.getName(), "Picky");
            sync.write("picky/Picky.java", """
                    public class Picky implements %s {
                        public boolean shouldSave(%s row) { throw new IllegalStateException("MARKER"); }
                    }""".formatted(SaveFilter.class.getName(), Row.class.getName()));
            Plugin.build(folder.resolve("picky"), folder);
            assertThat(summary(sync, "import")).contains("The filter Picky failed", "item", "IllegalStateException");
        }
    }
}
