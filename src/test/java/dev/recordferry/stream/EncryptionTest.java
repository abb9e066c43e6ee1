package dev.recordferry.stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EncryptionTest extends SyncTest {
    static final String KEY = "0123456789abcdef".repeat(4);

    @BeforeEach
    void rows() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, telling text); INSERT INTO t VALUES (1, 'one'), (2, 'two')");
    }

    private void bothHave(String keys) {
        sync.exporter("encryptionKey", keys).importer("encryptionKey", keys);
    }

    @Test
    void everyObjectIsEncryptedAndInspectStillReadsThem() throws IOException {
        bothHave(sync.command("key").succeeded().output().strip());
        sync.ferry();
        source.run("UPDATE t SET telling = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2");
        sync.ferryAndCompare();
        sync.command("verify").succeeded();

        assertThat(sync.files()).hasSizeGreaterThan(6);
        for (Path file : sync.files()) {
            assertThat(new String(Files.readAllBytes(file), ISO_8859_1))
                    .startsWith("RFE1")
                    .doesNotContain("telling");
        }
        sync.command("inspect").succeeded().says("2 runs", "full: 2 records of 1 table");
        assertThat(sync.command("inspect", "--run", "2", "--table", "T")
                        .succeeded()
                        .output()
                        .lines())
                .containsExactlyInAnyOrder(
                        "{\"table\":\"t\",\"operation\":\"upsert\",\"row\":{\"id\":1,\"telling\":\"new\"}}",
                        "{\"table\":\"t\",\"operation\":\"delete\",\"row\":{\"id\":2}}");
        sync.command("inspect", "--run", "3").failed(1, "no run 3");
    }

    @Test
    void aWrongOrMissingKeyStopsBothSides() {
        bothHave(KEY);
        sync.export();

        bothHave(EncryptionKeys.generate());
        assertThat(sync.refuses("import", "a key that is not in encryptionKey").output())
                .doesNotContain(KEY);
        List<Path> before = sync.files();
        sync.command("export", "--restart").failed(1, "a key that is not in encryptionKey");
        assertThat(sync.files()).isEqualTo(before);
        bothHave(null);
        sync.refuses("import", "is encrypted");
        sync.command("export", "--restart").failed(1, "is encrypted");
        for (String bad : List.of("", KEY.substring(1))) {
            bothHave(bad);
            assertThat(sync.command("export").failed(2, "64 hexadecimal digits").output())
                    .doesNotContain("abcdef");
        }
    }

    @Test
    void aSwappedOrPlainFileStopsTheImport() throws IOException {
        bothHave(KEY);
        sync.exporter("batchSize", 1).export();
        List<Path> files = sync.dataFiles();

        Files.copy(files.get(0), files.get(1), StandardCopyOption.REPLACE_EXISTING);
        sync.refuses("import", "put in another's place");
        Files.write(files.get(1), Zstd.compress("{\"id\":2,\"telling\":\"forged\"}\n".getBytes(UTF_8)));
        sync.refuses("import", "is not encrypted");
    }

    @Test
    void aPlainStreamBecomesAnEncryptedOneByARestartWhichRemovesItsFiles() throws IOException {
        sync.ferry();
        sync.command("inspect", "--run", "1").succeeded().says("\"telling\":\"two\"");
        bothHave(KEY);
        sync.refuses("export", "is not encrypted", "--restart");

        sync.export("--restart");

        for (Path file : sync.files()) {
            assertThat(Envelope.isEncrypted(Files.readAllBytes(file)))
                    .as(file.toString())
                    .isTrue();
        }
        sync.importRuns("--resync");
        sync.assertSame();
    }

    @Test
    void keysRotateWithNoResync() {
        String next = EncryptionKeys.generate();
        bothHave(KEY);
        sync.ferry();
        sync.importer("encryptionKey", KEY + ", " + next).exporter("encryptionKey", next + "," + KEY);
        source.run("INSERT INTO t VALUES (3, 'three')");
        sync.export("--full");
        sync.importRuns();
        sync.exporter("dataRetentionHours", 0).export("--full").says("Removed");
        sync.importRuns();
        sync.exporter("dataRetentionHours", null);

        bothHave(next);
        source.run("DELETE FROM t WHERE id = 2");

        sync.ferryAndCompare();
        sync.command("verify").succeeded();
    }
}
