package dev.recordferry.database.postgres;

import dev.recordferry.testing.PostgresCluster;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.Sync;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a server of its own, whose lock table a function fills as thousands of tables would. */
class LockTableFullTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY)";
    private static final String FILL = """
            CREATE FUNCTION fill() RETURNS boolean LANGUAGE sql
            AS 'SELECT count(pg_advisory_xact_lock(n)) > 0 FROM generate_series(1, 200000) n'""";

    @TempDir
    Path folder;

    private PostgresCluster cluster() throws IOException, SQLException {
        return PostgresCluster.create(folder.resolve("cluster")).start();
    }

    @Test
    void anImportNamesTheSetting() throws IOException, SQLException {
        try (Sync sync = new Sync(PostgresServer.shared().newDatabase("reader"), cluster(), folder)) {
            sync.source.run(TABLE + "; INSERT INTO t VALUES (1)");
            sync.target.run("SET ROLE owner; " + TABLE + "; " + FILL + "; ALTER TABLE t ADD CHECK (fill())");
            sync.export();

            sync.command("import").failed(1, "Raise max_locks_per_transaction");
        }
    }

    @Test
    void anExportNamesTheSetting() throws IOException, SQLException {
        try (Sync sync = new Sync(cluster(), PostgresServer.shared().newDatabase("owner"), folder)) {
            sync.source.run("SET ROLE owner; " + TABLE + "; INSERT INTO t VALUES (1); " + FILL);

            sync.exporter("tables.t.where", "public.fill()").refuses("export", "Raise max_locks_per_transaction");
        }
    }
}
