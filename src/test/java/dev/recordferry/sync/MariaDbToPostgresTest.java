package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class MariaDbToPostgresTest extends FromMariaDb {
    @Override
    protected Sync newSync(Path folder) {
        return new Sync(Engine.MARIADB.source(folder), Engine.POSTGRES.target(folder), folder);
    }

    @Test
    void nulInTextIsRefusedByItsKey() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, x text); INSERT INTO t VALUES (1, 'a'), (2, 'a\\0b')");
        sync.export();

        sync.refuses("import", "t.x: 1 row with a value that text cannot hold exactly: id=2");
        sync.importer("batchSize", 1).refuses("import", "id=2");
    }

    @Test
    void namesThatAreTooLongOrTakenGetOthers() {
        String start = "n".repeat(63);
        source.run("""
                CREATE TABLE %1$sa (id int PRIMARY KEY, %1$sa int, %1$sb int, xmin int, KEY k (xmin));
                CREATE TABLE %1$sb (id int PRIMARY KEY, KEY k (id));
                INSERT INTO %1$sa VALUES (1, 2, 3, 4); INSERT INTO %1$sb VALUES (5)""".formatted(start));

        sync.ferry();

        assertThat(target.rows("SELECT count(*) FROM pg_indexes WHERE tablename LIKE 'nnn%'"))
                .containsExactly("4");
        assertVerifiedByValue();
    }
}
