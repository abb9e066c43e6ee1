package dev.recordferry.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A bucket and a ledger as format 1 wrote them. Every later release must open both. Never write these files anew. */
class FormatOneTest extends SyncTest {
    static final Path FIXTURE = Path.of("src/test/resources/format-1");

    private static final String[] PEOPLE = {"1|Zoë \"Z\"\tO'Neil|glad|t|12.50", "3|new|null|f|null"};

    @BeforeEach
    void copyBucket() throws IOException {
        FileUtils.copyDirectory(FIXTURE.resolve("shop").toFile(), sync.prefix().toFile());
    }

    @Test
    void aNewTargetStartsFromIt() {
        sync.importRuns().says("runs 2 to 3");

        assertThat(target.rows("SELECT * FROM person")).containsExactlyInAnyOrder(PEOPLE);
        assertThat(target.rows("SELECT * FROM log.visit")).containsExactly("1", "1", "3");
        sync.command("verify").succeeded().says("5 rows in 2 tables");
    }

    @Test
    void aTargetThatHadItsFirstRunGoesOn() {
        target.run(Sync.text(FIXTURE.resolve("target-after-run-1.sql")));

        sync.importRuns().says("runs 2 to 3", "person 1 inserted, 1 updated, 1 deleted");

        assertThat(target.rows("SELECT * FROM person")).containsExactlyInAnyOrder(PEOPLE);
        sync.command("verify").succeeded();
    }
}
