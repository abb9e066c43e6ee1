package dev.recordferry.database.postgres.ddl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.RowWriter;
import dev.recordferry.testing.SyncTest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Foreign keys between large new tables, which are validated before those tables get their names. */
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

    @BeforeEach
    void lowerTheThreshold() {
        System.setProperty(RowWriter.BULK_ROWS, "100");
    }

    @AfterEach
    void restoreTheThreshold() {
        System.clearProperty(RowWriter.BULK_ROWS);
    }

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
    void rowsWithoutParentsAreReportedAndNoTableIsLeft() {
        source.run(CYCLE);
        sync.exporter("tables.teams.where", "id <> 7").exporter("tables.people.where", "id <> 9");
        sync.export();

        sync.refuses("import", "people", "teams", "No row was changed");

        assertThat(target.rows(TABLES)).isEmpty();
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
