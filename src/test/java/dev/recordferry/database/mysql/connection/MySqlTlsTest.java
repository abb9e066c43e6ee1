package dev.recordferry.database.mysql.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Installed;
import dev.recordferry.testing.MariaDbServer;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server with a certificate lets {@code follower} in only with TLS. The shared one has no certificate. */
class MySqlTlsTest {
    private static MariaDbServer withTls;
    private static Path certificate;

    @TempDir
    Path folder;

    @BeforeAll
    static void start(@TempDir Path keys) throws Exception {
        Installed.assume("openssl");
        certificate = keys.resolve("cert.pem");
        String command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=elsewhere -keyout key.pem -out cert.pem";
        Process openssl = new ProcessBuilder(command.split(" ", -1))
                .directory(keys.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(openssl.waitFor()).isZero();
        withTls = MariaDbServer.start("--ssl-cert=" + certificate, "--ssl-key=" + keys.resolve("key.pem"));
        withTls.newDatabase("reader").run("ALTER USER follower REQUIRE SSL");
    }

    @AfterAll
    static void stop() {
        if (withTls != null) {
            withTls.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?sslMode=PREFERRED", "?tcpKeepAlive=true"})
    void usesTlsWhereItIsOfferedAndNoneElsewhere(String options) {
        followsTheBinlog(withTls, options);
        followsTheBinlog(MariaDbServer.shared(), options);
    }

    @Test
    void verifiesWithTheGivenCertificate() {
        followsTheBinlog(withTls, "?sslMode=VERIFY_CA&serverSslCert=" + certificate);
    }

    @ParameterizedTest
    @ValueSource(strings = {"?sslMode=DISABLED", "?sslMode=disable", "?useSSL=false"})
    void obeysAUrlThatWantsNoTls(String options) {
        try (Sync sync = sync(withTls, options)) {
            sync.command("export").failed(1, "Access denied");
        }
    }

    @Test
    void refusesACertificateForAnotherHost() {
        try (Sync sync = sync(withTls, "?sslMode=VERIFY_IDENTITY&serverSslCert=" + certificate)) {
            sync.command("export").failed(1, "hostname");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"?sslMode=REQUIRED", "?requireSSL=true", "?verifyServerCertificate=true"})
    void neverFallsBackWhereTheUrlDemandsTls(String options) {
        try (Sync sync = sync(MariaDbServer.shared(), options)) {
            sync.command("export").failed(1, "ssl not enabled");
        }
    }

    private void followsTheBinlog(MariaDbServer server, String options) {
        try (Sync sync = sync(server, options)) {
            sync.export();
            sync.source.run("INSERT INTO notes VALUES (1)");
            sync.ferryAndCompare();
        }
    }

    private Sync sync(MariaDbServer server, String options) {
        Sync sync = new Sync(
                server.newDatabase("follower"), server.newDatabase("owner"), folder.resolve("at" + server.port()));
        sync.source.run("CREATE TABLE notes (id int PRIMARY KEY)");
        return sync.exporter("capture", "log")
                .set("databases.source.url", sync.source.url().split("\\?", -1)[0] + options);
    }
}
