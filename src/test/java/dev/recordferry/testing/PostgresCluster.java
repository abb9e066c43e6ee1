package dev.recordferry.testing;

import static java.util.stream.Collectors.toMap;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/**
 * A PostgreSQL of one test's own, which can be stopped, copied and made a standby. As a {@link TestDatabase} it is the
 * database {@code shop}, which {@code owner} owns and {@code reader} may read.
 */
public final class PostgresCluster extends TestDatabase {
    private final Path folder;
    private EmbeddedPostgres server;
    private int port;

    private PostgresCluster(Path folder) {
        this.folder = folder;
    }

    /** A new one, stopped. */
    public static PostgresCluster create(Path folder) throws IOException, SQLException {
        try (PostgresCluster cluster = new PostgresCluster(folder).start();
                Connection admin = cluster.server.getPostgresDatabase().getConnection()) {
            admin.createStatement()
                    .execute("CREATE ROLE reader LOGIN IN ROLE pg_read_all_data; CREATE ROLE owner LOGIN");
            admin.createStatement().execute("CREATE DATABASE shop OWNER owner STRATEGY FILE_COPY");
            return cluster;
        }
    }

    /** A physical copy of this stopped cluster, not yet started. */
    public PostgresCluster copyTo(Path other) throws IOException {
        FileUtils.copyDirectory(folder.toFile(), other.toFile());
        Files.setPosixFilePermissions(other, PosixFilePermissions.fromString("rwx------"));
        return new PostgresCluster(other);
    }

    public PostgresCluster startAsStandbyOf(PostgresCluster primary) throws IOException {
        Files.createFile(folder.resolve("standby.signal"));
        Files.writeString(
                folder.resolve("postgresql.auto.conf"),
                "primary_conninfo = '" + primary.connectionInfo() + "'\n",
                StandardOpenOption.APPEND);
        return start();
    }

    /** On the port that it had before, if it had one. */
    public PostgresCluster start() throws IOException {
        server = EmbeddedPostgres.builder()
                .setDataDirectory(folder)
                .setCleanDataDirectory(false)
                .setPort(port)
                .setLocaleConfig("locale", "C")
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setServerConfig("unix_socket_directories", "")
                .setServerConfig("wal_level", "logical")
                .setServerConfig("synchronous_commit", "on")
                .setServerConfig("autovacuum", "off")
                .setServerConfig("log_min_messages", "fatal")
                .setPGStartupWait(Duration.ofSeconds(60))
                .start();
        port = server.getPort();
        return this;
    }

    public String connectionInfo() {
        return "host=127.0.0.1 port=" + port + " user=postgres dbname=shop";
    }

    @Override
    public String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/shop";
    }

    @Override
    public String user() {
        return "owner";
    }

    @Override
    public String password() {
        return null;
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), "postgres", null);
    }

    @Override
    public Map<String, String> readers() {
        return rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").stream()
                .collect(toMap(name -> name, name -> "SELECT t::text FROM " + name + " t"));
    }

    /** Stops it, and keeps its folder. */
    @Override
    public void close() {
        try {
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
