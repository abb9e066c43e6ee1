package dev.recordferry.database.postgres.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.app.Ferry;
import dev.recordferry.importer.plan.ImportOptions;
import dev.recordferry.model.runtime.Report;
import dev.recordferry.testing.BulkRows;
import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Foreign keys between large new tables, which are validated before those tables get their names. */
@BulkRows(100)
class ShadowForeignKeyTest extends SyncTest {
    private static final String CYCLE = """
            CREATE TABLE teams (id int PRIMARY KEY, lead int DEFAULT 1);
            CREATE TABLE people (id int PRIMARY KEY, team int CONSTRAINT in_team REFERENCES teams ON DELETE CASCADE);
            CREATE INDEX ON people (team);
            INSERT INTO teams SELECT n, n FROM generate_series(1, 200) n; INSERT INTO people TABLE teams;
            ALTER TABLE teams ADD CONSTRAINT led_by FOREIGN KEY (lead) REFERENCES people""";
    private static final String FOREIGN_KEYS = """
            SELECT concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid), conindid::regclass, obj_description(oid, 'pg_constraint'))
            FROM pg_constraint WHERE contype = 'f' ORDER BY 1""";
    private static final String TABLES =
            "SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname !~ '^recordferry_(ledger|runs|failure)'";

    @Test
    void eachEndsAsTheSourceDefinesIt() {
        source.run(CYCLE + """
                ;CREATE TABLE small (id int PRIMARY KEY); INSERT INTO small VALUES (1);
                CREATE TABLE "a (b"")" (") REFERENCES teams(" int, n int, up int, small int CONSTRAINT to_small REFERENCES small,
                  UNIQUE (") REFERENCES teams(", n),
                  CONSTRAINT "it's ?" FOREIGN KEY (") REFERENCES teams(", up) REFERENCES "a (b"")" (") REFERENCES teams(", n)
                    MATCH FULL ON UPDATE CASCADE ON DELETE SET NULL (up) DEFERRABLE INITIALLY DEFERRED);
                INSERT INTO "a (b"")" SELECT id, id, id, 1 FROM teams;
                ALTER TABLE people ADD CONSTRAINT not_valid FOREIGN KEY (id) REFERENCES teams NOT VALID,
                  ADD CONSTRAINT not_enforced FOREIGN KEY (team) REFERENCES people NOT ENFORCED;
                COMMENT ON CONSTRAINT in_team ON people IS 'kept'""");

        sync.ferryAndCompare();

        assertThat(target.rows(FOREIGN_KEYS)).hasSize(6).isEqualTo(source.rows(FOREIGN_KEYS));
        // A table gets its defaults with its name.
        String addedEarly =
                "SELECT conname FROM pg_constraint k, pg_attrdef d WHERE contype = 'f' AND adrelid = 'teams'::regclass AND k.oid < d.oid";
        assertThat(target.rows(addedEarly)).containsExactlyInAnyOrder("in_team", "led_by", "it's ?");
    }

    @Test
    void theProgressCountsEachIndexAndEachValidation() {
        source.run(CYCLE + "; INSERT INTO people SELECT n, 1 FROM generate_series(201, 900) n");
        sync.export();
        Map<String, List<Long>> steps = new ConcurrentHashMap<>();
        Report report = new Report() {
            @Override
            public void line(String text) {}

            @Override
            public Progress progress(String step, long total, String unit) {
                return steps.computeIfAbsent(step + " " + total, name -> new CopyOnWriteArrayList<>())::add;
            }
        };

        try (Ferry ferry = new Ferry(sync.settings(), title -> report)) {
            ferry.importers(null).get(0).importPending(ImportOptions.SCHEDULED);
        }

        assertThat(steps.get("Indexing and validating 1100")).containsExactlyInAnyOrder(100L, 100L, 300L, 300L, 300L);
    }

    @Test
    void aFirstImportOfSeveralRunsUnderOtherNamesCascadesNothing() {
        source.run(CYCLE);
        sync.export();
        source.run("UPDATE people SET team = 1 WHERE id <= 9; DELETE FROM teams WHERE id BETWEEN 5 AND 14");
        sync.export();
        source.run("INSERT INTO teams VALUES (7, 1); UPDATE people SET team = 7 WHERE id = 2");
        sync.importer("schemas.public", "next")
                .importer("tables.teams.name", "people")
                .importer("tables.people.name", "teams")
                .importer("jobs", 1);

        sync.ferry();

        assertThat(target.rows("TABLE next.people")).containsExactlyInAnyOrderElementsOf(source.rows("TABLE teams"));
        assertThat(target.rows("TABLE next.teams")).containsExactlyInAnyOrderElementsOf(source.rows("TABLE people"));
        assertThat(target.rows(FOREIGN_KEYS))
                .containsExactly(
                        "next.people led_by FOREIGN KEY (lead) REFERENCES next.teams(id) next.people_pkey",
                        "next.teams in_team FOREIGN KEY (team) REFERENCES next.people(id) ON DELETE CASCADE next.teams_pkey");
    }

    @Test
    void aKeyThatTheSourcesOwnOrphansViolateEndsNotValid() {
        source.run(CYCLE);
        ((PostgresServer.Database) source)
                .asSuperuser()
                .run("SET session_replication_role = replica; DELETE FROM teams WHERE id = 7");

        sync.ferryAndCompare().says("in_team is NOT VALID");

        assertThat(target.rows("SELECT conname FROM pg_constraint WHERE contype = 'f' AND convalidated"))
                .containsExactly("led_by");
    }

    @Test
    void rowsWithoutParentsAreReportedAndNoTableIsLeft() {
        source.run(CYCLE);
        sync.exporter("tables.teams.where", "id <> 7").exporter("tables.people.where", "id <> 9");
        sync.export();

        sync.refuses("import", "people", "teams", "No row was changed");

        assertThat(target.rows(TABLES)).isEmpty();
    }

    @Test
    void theNextImportDropsWhatALostConnectionLeft() {
        source.run(CYCLE);
        sync.write("after.sql", "SELECT pg_terminate_backend(pg_backend_pid())");
        sync.importer("afterImport", "after.sql").export();
        sync.command("import").failed(1);
        assertThat(target.rows(FOREIGN_KEYS)).hasSize(2).allMatch(key -> key.startsWith("recordferry_load_"));

        sync.write("after.sql", "SELECT");
        sync.ferryAndCompare();

        assertThat(target.rows(TABLES)).containsExactlyInAnyOrder("teams", "people");
        assertThat(target.rows(FOREIGN_KEYS)).isEqualTo(source.rows(FOREIGN_KEYS));
    }

    @Test
    void keptRowsOfAnExistingParentStayApartFromTheNewTables() {
        sync.both("CREATE TABLE users (id serial PRIMARY KEY, name text)");
        target.run("INSERT INTO users (name) VALUES ('tester')");
        source.run(CYCLE + """
                ;INSERT INTO users (name) VALUES ('ann');
                ALTER TABLE teams ADD owner int DEFAULT 1 REFERENCES users ON UPDATE CASCADE ON DELETE CASCADE""");

        sync.importer("tables.users.keep", "name = 'tester'")
                .importer("tables.users.onKeptKey", "move")
                .importer("createTables", true)
                .ferry("--adopt");

        sync.assertSame("teams", "people");
        assertThat(target.rows("SELECT name, id = 1 FROM users")).containsExactlyInAnyOrder("ann|t", "tester|f");
        assertThat(target.rows(FOREIGN_KEYS)).isEqualTo(source.rows(FOREIGN_KEYS));
    }

    @Test
    void anImportThatEndsBeforeItsCommitDropsTablesThatReferToEachOther() {
        source.run(CYCLE);
        sync.editRoute("import.yaml", "- bean: {ref: \"{{name}}\", method: commitWithLedger}", "- stop: {}");
        sync.export();

        sync.refuses("import", "No row was changed");

        assertThat(target.rows(TABLES)).isEmpty();
    }
}
