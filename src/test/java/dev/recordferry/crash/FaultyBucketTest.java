package dev.recordferry.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.storage.FaultyProxy;
import dev.recordferry.storage.S3Server;
import dev.recordferry.testing.SyncTest;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whole exports and imports through an S3 store that misbehaves. */
class FaultyBucketTest extends SyncTest {
    private static final String DATA = "\\.jsonl\\.zst";
    private static final String MANIFEST = "/runs/\\d+\\.json";

    private final S3Server server = S3Server.shared();
    private final FaultyProxy proxy = new FaultyProxy(server);
    private Bank bank;
    private Path prefix;

    @BeforeEach
    void openBank() {
        bank = new Bank(source, 4);
        prefix = server.folder(sync.useS3(server, proxy.endpoint())).resolve("shop");
    }

    @AfterEach
    void closeProxy() {
        proxy.close();
    }

    @Test
    void passingErrorsAreRetriedOnBothSides() {
        proxy.fail("GET", "heartbeat", 1, 500, "InternalError");
        proxy.fail("GET", "list-type", 2, 503, "SlowDown");
        proxy.fail("PUT", DATA, 2, 503, "SlowDown");
        proxy.fail("PUT", "\\.state\\.zst", 1, 400, "RequestTimeout");
        proxy.fail("PUT", MANIFEST, 1, 409, "ConditionalRequestConflict");
        proxy.fail("GET", DATA, 2, 502);

        sync.ferryAndCompare();

        assertThat(proxy.requests("PUT", DATA)).isEqualTo(4);
        assertThat(proxy.requests("GET", DATA)).isEqualTo(4);
        Aftermath.recovers(sync, bank, prefix);
    }

    @Test
    void cutDownloadsAreFetchedAgain() {
        sync.export();
        bank.trade();
        Stream.of(DATA, "\\.state\\.zst", "/runs/0+1\\.json").forEach(path -> proxy.cutBody("GET", path, 2));

        sync.ferryAndCompare();

        assertThat(proxy.requests("GET", DATA)).isEqualTo(proxy.requests("PUT", DATA) + 2);
    }

    @Test
    void aDownloadThatIsAlwaysCutChangesNothing() {
        sync.ferry();
        bank.trade();
        sync.export();
        proxy.cutBody("GET", "payment" + DATA, FaultyProxy.ALWAYS);

        sync.refuses("import", "payment.jsonl.zst", "Check the network", "No row was changed");

        proxy.reset();
        Aftermath.recovers(sync, bank, prefix);
    }

    @Test
    void aLostReplyToTheManifestsWritePublishesOneRun() {
        proxy.dropReply("PUT", MANIFEST, 1);

        assertThat(sync.export().output()).doesNotContain("Beginning again");

        assertThat(proxy.requests("PUT", MANIFEST)).isEqualTo(2);
        assertThat(Aftermath.manifests(prefix)).hasSize(1);
        Aftermath.recovers(sync, bank, prefix);
    }

    @Test
    void aRunWhosePublishingSeemedToFailKeepsItsFiles() {
        proxy.dropReply("PUT", MANIFEST, 1);
        proxy.fail("PUT", MANIFEST, FaultyProxy.ALWAYS, 400, "ExpiredToken");

        sync.command("export").failed(1, "Renew the credentials");

        proxy.reset();
        sync.importRuns();
        sync.assertSame();
        Aftermath.recovers(sync, bank, prefix);
    }

    @Test
    void aRunOfOverAThousandFilesArrivesAndLaterExpires() {
        source.run("CREATE TABLE leaf (id int PRIMARY KEY); INSERT INTO leaf " + values(1001, "(%d)"));
        sync.exporter("batchSize", 1).ferryAndCompare();
        assertThat(Aftermath.files(prefix.resolve("data"))).hasSizeGreaterThan(1001);

        sync.exporter("batchSize", 5000).exporter("dataRetentionHours", 0);

        Aftermath.recovers(sync, bank, prefix);
        assertThat(Aftermath.files(prefix.resolve("data"))).hasSizeLessThan(10);
    }

    @Test
    void aStoreThatIgnoresConditionalWritesIsRefused() {
        proxy.stripHeader("PUT", "", FaultyProxy.ALWAYS, "If-None-Match");

        sync.command("export").failed(1, "does not honour conditional writes", "use another store");

        assertThat(Aftermath.manifests(prefix)).isEmpty();
        sync.importRuns().says("Nothing to import");
        proxy.reset();
        Aftermath.recovers(sync, bank, prefix);
    }

    @Test
    void aFullBucketPublishesNothing() {
        sync.ferry();
        bank.trade();
        proxy.fail("PUT", "payment" + DATA, FaultyProxy.ALWAYS, 507, "XMinioStorageFull");

        sync.command("export").failed(1, "Cannot write s3://", "XMinioStorageFull", "Run again");

        assertThat(Aftermath.manifests(prefix)).hasSize(1);
        assertThat(Aftermath.strayFiles(prefix)).isEmpty();
        proxy.reset();
        Aftermath.recovers(sync, bank, prefix);
    }
}
