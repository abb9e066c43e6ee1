package dev.recordferry.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.recordferry.storage.S3Server;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest extends SyncTest {
    @BeforeEach
    void rows() {
        source.run("CREATE TABLE item (id int PRIMARY KEY, name text); INSERT INTO item VALUES (1, 'a')");
    }

    @ParameterizedTest
    @ValueSource(strings = {"export", "import", "check", "status"})
    void aWrongPasswordIsNamedButNotShown(String command) {
        sync.set("databases.source.password", "hunter2").set("databases.target.password", "hunter2");
        Result result = sync.command(command).failed(1, "password authentication failed", ".user and .password");
        assertThat(result.output()).doesNotContain("hunter2");
        assertThat(sync.streamFiles()).isEmpty();
    }

    @Test
    void aDatabaseThatCannotBeReachedIsNamedWithoutItsUrlsSecrets() {
        sync.set("databases.source.url", "jdbc:postgresql://127.0.0.1:1/shop?password=hunter2");
        assertThat(sync.command("export", "--verbose").output())
                .contains("Cannot connect to the database source", "\tat ")
                .doesNotContain("hunter2");
    }

    @Test
    void aDatabaseThatNothingUsesFailsTheCheckOnlyIfItIsNamed() {
        sync.set("databases.elsewhere.url", "jdbc:postgresql://127.0.0.1:1/shop");
        sync.command("check").succeeded().says("History in elsewhere is not checked");
        sync.command("check", "elsewhere").failed(1, "Cannot connect to the database elsewhere");
    }

    @Test
    void aBucketThatIsMissingFailsBothSides() {
        sync.useS3(S3Server.shared(), S3Server.shared().endpoint());
        sync.set("storages.transfer.url", "s3://no-such-bucket");
        sync.refuses("export", "no-such-bucket");
        sync.refuses("import", "no-such-bucket");
    }

    @Test
    void allMistakesInTheSettingsComeInOneMessage() {
        sync.exporter("cron", "often").exporter("timeZone", "Mars/Olympus").importer("pathPrefx", "x");
        sync.command("export").failed(2, "cron", "timeZone", "pathPrefix");
    }

    @Test
    void badUsageExitsWithTwo() {
        sync.command("exprot").failed(2, "export");
        sync.command("export", "nobody").failed(2, "no exporter named nobody", "exporter primary");
        sync.command("run").failed(2, "cron");
        assertThat(sync.command("export", "primary", "password=hunter2")
                        .failed(2)
                        .output())
                .doesNotContain("hunter2");
    }

    @Test
    void aSettingThatNamesNoTableIsAnError() {
        sync.command("export", "--set", "exporters.primary.includedTypes=itme")
                .failed(2, "includedTypes names itme", "It has item");
        sync.command("export", "--set", "exporters.primary.tables.itme.where=id > 1")
                .failed(2, "tables.itme.where");
        sync.export();
        sync.command("import", "--set", "importers.primary.tables.itme.keep=id > 1")
                .failed(2, "tables.itme.keep");
    }

    @Test
    void oneFailingExporterLeavesTheOthersTheirTurn() {
        Map.of("database", "source", "storage", "transfer", "pathPrefix", "other", "tables.item.where", "nonsense")
                .forEach((key, value) -> sync.set("exporters.first." + key, value));
        sync.command("export").failed(1, "Exporter first failed", "nonsense", "Published full run 1");
        sync.set("exporters.first.enabled", false).export();
        sync.command("export", "first").failed(2, "not enabled");
    }

    @Test
    void statusAsJsonHasPositionAndLag() throws IOException {
        sync.ferry();
        source.run("UPDATE item SET name = 'b'");
        sync.export();

        JsonNode status = new ObjectMapper()
                .readTree(sync.command("status", "--json").succeeded().output());

        assertThat(status.at("/exporters/0/run").asInt()).isEqualTo(2);
        JsonNode importer = status.at("/importers/0");
        assertThat(importer.get("run").asInt()).isEqualTo(1);
        assertThat(importer.get("pendingRuns").asInt()).isEqualTo(1);
        assertThat(importer.get("lastError").isNull()).isTrue();
        assertThat(Instant.parse(importer.get("nextRunExpires").asText()))
                .isEqualTo(Instant.parse(status.at("/exporters/0/runTime").asText())
                        .plus(Duration.ofDays(7)));
    }

    @Test
    void maxLagTellsADeadExporterFromAQuietOne() {
        sync.ferry();
        sync.importer("maxLag", "1h");
        target.run(
                "UPDATE recordferry_ledger SET details = regexp_replace(details, '\"time\":\"\\d+', '\"time\":\"2001')");
        sync.write(
                "bucket/shop/heartbeat.json",
                Sync.text(sync.prefix().resolve("heartbeat.json")).replaceFirst("\"time\":\"\\d+", "\"time\":\"2001"));
        sync.command("import").failed(1, "maxLag", "exporter has not been heard from");
        sync.command("status").failed(1, "maxLag");

        sync.export().says("No changes");

        sync.importRuns();
        sync.command("status").succeeded();
    }

    @Test
    void checkListsTheTablesAndChangesNothing() {
        source.run(
                "CREATE TABLE loose (item int REFERENCES item); CREATE TABLE hidden (id int PRIMARY KEY); ALTER TABLE loose ADD hidden int REFERENCES hidden");
        sync.exporter("excludedTypes", "hidden");
        sync.command("check")
                .succeeded()
                .says(
                        "item key id; scan",
                        "loose no key",
                        "loose.hidden refers to hidden, which is not exported",
                        "Nothing has been exported yet");
        assertThat(sync.files()).isEmpty();
        sync.export();

        sync.command("check").succeeded().says("item will be created");

        assertThat(target.rows("SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace"))
                .isEmpty();
    }

    @Test
    void checkPrintsTheSqlForWhatIsMissing() {
        sync.export();
        ((PostgresServer.Database) target).asSuperuser().run("CREATE TABLE item (id int PRIMARY KEY, name text)");
        sync.set("databases.source.user", "owner");
        sync.command("check").failed(1, "GRANT SELECT ON public.item TO owner;", "ALTER TABLE item OWNER TO owner;");
    }
}
