package dev.recordferry.database.h2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class H2SourceSettingsTest {
    @Test
    void aSourceKeepsItsWriteDelayEvenWhenPastedAsTheTarget(@TempDir Path folder) throws SQLException {
        try (Sync sync = new Sync(Engine.H2, folder);
                Connection application = sync.source.connect()) {
            sync.source.run("SET WRITE_DELAY 700; CREATE TABLE customer (id int PRIMARY KEY)");
            MVStore store = ((SessionLocal)
                            application.unwrap(JdbcConnection.class).getSession())
                    .getDatabase()
                    .getStore()
                    .getMvStore();

            sync.command("check").succeeded();
            sync.export("--dry-run");
            sync.export();
            sync.database("target", sync.source).command("status");
            sync.refuses("check", "is the source itself");
            sync.refuses("import --dry-run", "is the source itself");

            assertThat(store.getAutoCommitDelay()).isEqualTo(700);
        }
    }
}
