package dev.recordferry.testing;

import static java.util.stream.Collectors.toMap;

import dev.recordferry.database.jdbc.Sql;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A real PostgreSQL on loopback, started once for all tests of a JVM. */
public final class PostgresServer {
    /** The password of {@code reader} and {@code owner}, which the server checks. */
    public static final String PASSWORD = "postgres-password";

    private static PostgresServer shared;

    private final EmbeddedPostgres server;
    private final AtomicInteger databases = new AtomicInteger();

    private PostgresServer() throws IOException {
        server = EmbeddedPostgres.builder()
                .setLocaleConfig("locale", "C")
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setServerConfig("unix_socket_directories", "")
                .setServerConfig("wal_level", "logical")
                .setServerConfig("max_replication_slots", "50")
                .setServerConfig("timezone", "Pacific/Chatham")
                .setServerConfig("log_min_messages", "fatal")
                .setPGStartupWait(Duration.ofSeconds(60))
                .start();
        TestDatabase admin = new Database("postgres", "reader");
        admin.run(
                "SET scram_iterations = 1; CREATE ROLE reader LOGIN PASSWORD '%s' IN ROLE pg_read_all_data; CREATE ROLE owner LOGIN PASSWORD '%1$s'"
                        .formatted(PASSWORD));
        Files.writeString(
                Path.of(admin.value("SHOW hba_file")),
                "host all reader,owner 127.0.0.1/32 scram-sha-256\nhost all all 127.0.0.1/32 trust\n");
        admin.run("SELECT pg_reload_conf()");
    }

    public static synchronized PostgresServer shared() {
        if (shared == null) {
            try {
                shared = new PostgresServer();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return shared;
    }

    public int port() {
        return server.getPort();
    }

    /** A database for this user. {@code owner} owns it and is who tests connect as; else they connect as the superuser. */
    public Database newDatabase(String user) {
        String name = "db" + databases.incrementAndGet();
        new Database("postgres", "reader")
                .run("CREATE DATABASE " + name + (user.equals("owner") ? " OWNER owner" : "") + " STRATEGY FILE_COPY");
        return new Database(name, user);
    }

    /** One database of the server. */
    public final class Database extends TestDatabase {
        private final String name;
        private final String user;

        private Database(String name, String user) {
            this.name = name;
            this.user = user;
        }

        public String name() {
            return name;
        }

        /** The same database, for what only a superuser may do. */
        public Database asSuperuser() {
            return new Database(name, "postgres");
        }

        @Override
        public String url() {
            return "jdbc:postgresql://127.0.0.1:" + port() + "/" + name;
        }

        @Override
        public String user() {
            return user;
        }

        @Override
        public String password() {
            return PASSWORD;
        }

        @Override
        public Connection connect() throws SQLException {
            return DriverManager.getConnection(url(), user.equals("owner") ? user : "postgres", PASSWORD);
        }

        @Override
        public Map<String, String> readers() {
            try (Sql sql = open()) {
                return sql.list("""
                        SELECT c.oid::regclass::text, format('SELECT ROW(%s)::text FROM %s %s', string_agg(quote_ident(attname), ', ' ORDER BY attname),
                               CASE relkind WHEN 'r' THEN 'ONLY' END, c.oid::regclass)
                        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
                        WHERE relkind IN ('r', 'p') AND NOT relispartition AND c.oid >= 16384 AND relname NOT IN ('recordferry_ledger', 'recordferry_failure', 'recordferry_runs')
                          AND relpersistence <> 't' AND NOT starts_with(relname, 'recordferry_load')
                        GROUP BY c.oid, relkind""", row -> Map.entry(row.getString(1), row.getString(2))).stream()
                        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
            }
        }

        @Override
        public void close() {
            Database admin = new Database("postgres", "reader");
            admin.run(
                    "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active AND database = '"
                            + name + "'");
            admin.run("DROP DATABASE " + name + " (FORCE)");
        }
    }
}
