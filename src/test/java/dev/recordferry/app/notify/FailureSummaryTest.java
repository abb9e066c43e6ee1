package dev.recordferry.app.notify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.file.SettingsFile;
import dev.recordferry.database.jdbc.ConnectionErrors;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.MongoDb;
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
        assertThat(text).doesNotContainIgnoringCase("MARKER").doesNotContain("may quote");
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
}
