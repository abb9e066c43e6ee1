package dev.recordferry.database.postgres.virtual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import dev.recordferry.testing.LogSync;
import dev.recordferry.testing.Sync;
import dev.recordferry.testing.SyncTest;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeObjectsTest extends SyncTest {
    private static final String SCANS = "CREATE TABLE scan (id int PRIMARY KEY, body oid, notes text)";

    private void create(int oid, String text) {
        source.run("SELECT lo_from_bytea(%s, (%s)::text::bytea); GRANT SELECT ON LARGE OBJECT %1$s TO reader"
                .formatted(oid, text));
    }

    private static List<String> objects(TestDatabase database) {
        return database.rows("SELECT oid, md5(lo_get(oid)) FROM pg_largeobject_metadata ORDER BY 1");
    }

    private List<String> arrived() {
        return target.rows("SELECT oid FROM pg_largeobject_metadata ORDER BY 1");
    }

    @Test
    void theyArriveAndFollowPageByPage() {
        source.run(SCANS + "; INSERT INTO scan VALUES (1, 5001, '5002')");
        sync.ferry();
        assertThat(sync.export("--full").output()).doesNotContain("pg_largeobject");

        create(5001, "repeat('0123456789', 30000)");
        create(5002, "''");
        create(5003, "repeat('x', 131072)");
        sync.ferry().says("pg_largeobject 3 inserted");
        assertThat(objects(target)).isEqualTo(objects(source));

        source.run("SELECT lo_put(5001, 70000, 'changed')");
        sync.ferry().says("pg_largeobject 1 updated");
        assertThat(sync.sent()).hasSize(1);

        source.run("SELECT lo_truncate(lo_open(5001, 131072), 65536), lo_put(5002, 100000, 'end'), lo_unlink(5003)");
        sync.importer("batchSize", 1).ferry().says("2 updated, 1 deleted");
        assertThat(objects(target)).isEqualTo(objects(source));
        sync.command("verify").succeeded();

        source.run("SELECT lo_unlink(5001), lo_unlink(5002)");
        sync.ferry();
        assertThat(arrived()).isEmpty();
    }

    @Test
    void onlyThoseOfASubsetsRowsLeave() {
        source.run("""
                CREATE TABLE person (id int PRIMARY KEY); CREATE TABLE logo (body oid);
                CREATE TABLE scan (person int REFERENCES person, body oid, pages oid[], notes text);
                INSERT INTO person VALUES (1), (2); INSERT INTO logo VALUES (5000);
                INSERT INTO scan VALUES (1, 5001, '{5002,NULL}', '5003'), (1, NULL, NULL, '{5004}'), (2, 5004, '{5005}', '5006')""");
        for (int oid = 5000; oid <= 5007; oid++) {
            create(oid, "'content'");
        }

        sync.exporter("tables.person.subset", "id = 1").ferry();
        assertThat(arrived()).containsExactly("5000", "5001", "5002", "5003");

        sync.exporter("tables.person.subset", "id = 2").ferry();
        assertThat(arrived()).containsExactly("5000", "5004", "5005", "5006");
    }

    @Test
    void theLogNeedsNoEventForThem(@TempDir Path folder) {
        try (Sync logged = LogSync.postgres(folder)) {
            logged.source.run(SCANS + "; INSERT INTO scan VALUES (1, lo_from_bytea(0, 'one'))");
            logged.command("check").succeeded();
            logged.ferry();
            logged.source.run("SELECT lo_put(body, 3, ' more') FROM scan");
            logged.ferry();

            assertThat(logged.target.value("SELECT encode(lo_get(body), 'escape') FROM scan"))
                    .isEqualTo("one more");
            logged.export("--release");
        }
    }

    @Test
    void verifyFindsDamageAndResyncRepairsItWithoutTouchingTheTargetsOwn() {
        sync.both(SCANS);
        create(5001, "'one'");
        create(5002, "repeat('x', 70000)");
        create(5003, "'three'");
        sync.ferry();
        target.run("SELECT lo_put(5001, 3, '!'), lo_unlink(5002), lo_from_bytea(6000, 'own')");
        source.run("SELECT lo_put(5002, 69000, 'y')");
        sync.ferry().says("unlinked on the target", "5002");
        sync.command("verify").failed(1, "pg_largeobject", "2 missing", "1 different");

        source.run("SELECT lo_unlink(5003)");
        sync.export("--full");
        sync.importRuns("--resync");

        sync.command("verify").succeeded();
        assertThat(arrived()).containsExactly("5001", "5002", "6000");
    }

    @Test
    void anOidThatTheTargetUsesStopsTheImportUnlessTheContentsAreEqual() {
        source.run(SCANS);
        create(5001, "'same'");
        create(5002, "'theirs'");
        target.run("SELECT lo_from_bytea(5001, 'same'), lo_from_bytea(5002, 'ours!!')");
        List<String> own = objects(target);
        sync.export();

        sync.refuses("import", "uses too: 5002.", "sourceWins");
        assertThat(objects(target)).isEqualTo(own);

        sync.importer("onConflict", "sourceWins").importRuns();
        assertThat(objects(target)).isEqualTo(objects(source));
    }

    @Test
    void thoseOfExcludedTablesAndRowsStayBehind() {
        source.run(SCANS + """
                ; CREATE TABLE passport (id int PRIMARY KEY, photo oid); CREATE TABLE address (zip text, id int);
                INSERT INTO scan VALUES (1, 5001, '5002'), (2, 5003, '5004'); INSERT INTO passport VALUES (1, 5005);
                INSERT INTO address VALUES ('5005', 5005), ('7000', 1), ('7001', 2)""");
        for (int oid = 5001; oid <= 5005; oid++) {
            create(oid, "'content'");
        }
        sync.exporter("excludedTypes", "passport").exporter("tables.scan.where", "id = 1");
        sync.export().says("no exported row refers to");
        sync.importRuns();
        assertThat(arrived()).containsExactly("5001", "5002");

        sync.exporter("excludedObjects", "scan.notes").ferry();
        assertThat(arrived()).containsExactly("5001");
    }

    @Test
    void withMasksTheyLeaveOnlyOnceTrustedAndNeverThroughAMaskedColumn() {
        source.run(SCANS + "; INSERT INTO scan VALUES (1, 5001, '5002')");
        create(5001, "'scan'");
        create(5002, "'notes'");
        sync.exporter("maskSecret", "0123456789abcdef0123456789abcdef");
        sync.exporter("mask.scan.body", "keep").exporter("mask.scan.notes", "null");
        sync.export().says("add scan.body to trustedObjects");
        sync.importRuns();
        assertThat(arrived()).isEmpty();

        sync.exporter("trustedObjects", "scan.body").ferry();
        assertThat(arrived()).containsExactly("5001");
        sync.exporter("trustedObjects", "pg_largeobject").ferry();
        assertThat(arrived()).containsExactly("5001");
    }

    @Test
    void anUnreadableOneIsNamedWithItsGrant() {
        source.run(SCANS + "; SELECT lo_from_bytea(5001, 'private')");
        create(5002, "'readable'");

        sync.export().says("GRANT SELECT ON LARGE OBJECT 5001 TO reader;");
        sync.importRuns();

        assertThat(arrived()).containsExactly("5002");
    }

    @Test
    void oneThatBecomesUnreadableIsNotTakenForDeleted() {
        source.run(SCANS + "; SELECT lo_from_bytea(5003, 'never exported')");
        create(5001, "'one'");
        create(5002, "'two'");
        sync.ferry();
        source.run("REVOKE SELECT ON LARGE OBJECT 5001 FROM reader");

        sync.refuses("export", "may no longer read", "GRANT SELECT ON LARGE OBJECT 5001 TO reader;");

        sync.export("--restart");
        sync.importRuns("--resync");
        sync.ferry();
        assertThat(arrived()).containsExactly("5002");
    }

    @Test
    void anImporterThatLeavesOutTheirTableMustChooseAllOrNone() {
        source.run("""
                CREATE DOMAIN image AS oid NOT NULL; CREATE TABLE passport (id int PRIMARY KEY, photo image, pages oid[]);
                CREATE TABLE item (id int PRIMARY KEY); INSERT INTO passport VALUES (1, 5001, NULL)""");
        create(5001, "'photo'");
        sync.export();

        sync.importer("excludedTypes", "passport").command("import").failed(2, "passport.photo", "passport.pages");
        sync.importer("excludedTypes", "passport, pg_largeobject").importRuns();
        assertThat(arrived()).isEmpty();

        sync.importer("excludedTypes", "passport, !pg_largeobject").importRuns();
        assertThat(arrived()).containsExactly("5001");
    }

    @Test
    void anotherEngineSaysThatItGoesWithoutThem(@TempDir Path folder) {
        try (Sync toH2 = new Sync(Engine.POSTGRES.source(folder), Engine.H2.target(folder), folder)) {
            toH2.source.run(SCANS + "; SELECT lo_from_bytea(5001, 'one'); GRANT SELECT ON LARGE OBJECT 5001 TO reader");

            toH2.ferry().says("pg_largeobject", "another engine");
            toH2.command("verify").succeeded();
        }
    }
}
