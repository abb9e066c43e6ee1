package dev.recordferry.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.PostgresServer;
import dev.recordferry.testing.TestDatabase;
import org.junit.jupiter.api.Test;

class PostgresSchemaObjectsTest extends SchemaObjectsContract {
    private static TestDatabase administrator(TestDatabase database) {
        return ((PostgresServer.Database) database).asSuperuser();
    }

    @Test
    void whatNeedsAnAdministratorIsNamedAndMadeOnceOneHasActedThoughNoRunIsPending() {
        administrator(source).run("""
                CREATE EXTENSION cube; CREATE EXTENSION earthdistance;
                ALTER TABLE item ADD radius float8 DEFAULT earth();
                CREATE INDEX by_place ON item (sec_to_gc(price));
                CREATE VIEW planet AS SELECT earth()""");
        sync.export();
        sync.command("check").failed(1, "CREATE EXTENSION", "earthdistance");
        sync.importRuns()
                .says("The target lacks", "view planet", "default of radius on item", "index by_place on item");
        sync.command("verify").failed(1, "CREATE EXTENSION", "view planet", "index by_place");
        assertThat(sync.importRuns().output())
                .contains("Up to date", "still lacks")
                .hasLineCount(2);

        administrator(target).run("CREATE EXTENSION earthdistance");
        sync.importRuns().says("Created what was lacking");
        assertThat(target.rows("INSERT INTO item (id) VALUES (3) RETURNING radius = (TABLE planet)"))
                .containsExactly("t");
        sync.command("verify").succeeded();
        sync.importRuns().says("Up to date at run 1.");
    }

    @Test
    void aDefaultIsLeftOutWithAnExcludedFunctionAndComesWithItLater() {
        source.run("""
                CREATE FUNCTION list_price() RETURNS int LANGUAGE sql AS 'SELECT 7';
                ALTER TABLE item ALTER price SET DEFAULT list_price()""");
        sync.exporter("excludedObjects", "*").ferry();
        sync.command("verify").says("default of price on item: it calls a function that is not copied");
        sync.importRuns().says("Up to date at run 1.");

        sync.exporter("excludedObjects", "cheap").ferry();
        assertThat(target.rows("INSERT INTO item (id) VALUES (3) RETURNING price"))
                .containsExactly("7");
    }

    @Test
    void inListsAreVerifiedAsTheSameAndADomainThatLostItsCheckIsNot() {
        source.run("""
                CREATE DOMAIN size AS varchar(5) CHECK (VALUE IN ('s', 'm'));
                ALTER TABLE item ADD size size, ADD CHECK (name IN ('pen', 'lamp'));
                CREATE INDEX ON item (price) WHERE name IN ('pen', 'lamp');
                CREATE VIEW known AS SELECT id FROM item WHERE name IN ('pen', 'lamp')""");
        sync.ferry();
        String check = "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'item_name_check'";
        assertThat(target.value(check)).isEqualTo(source.value(check));
        source.run("CREATE TABLE more (id int)");
        sync.ferry();
        sync.command("verify").succeeded();

        target.run("ALTER DOMAIN size DROP CONSTRAINT size_check");
        sync.command("verify").failed(1, "type size");
    }

    @Test
    void aMaterializedViewFollowsCascadesAndShortTransactionsUnlessThatIsSwitchedOff() {
        source.run("""
                CREATE TABLE review (id int PRIMARY KEY, item int REFERENCES item ON DELETE CASCADE);
                CREATE MATERIALIZED VIEW reviews AS SELECT count(*) AS n FROM review""");
        sync.importer("batchSize", 1).ferry();
        target.run("INSERT INTO review VALUES (9, 2); REFRESH MATERIALIZED VIEW reviews");
        source.run("DELETE FROM item WHERE id = 2");
        sync.ferry();
        assertThat(target.value("TABLE reviews")).isEqualTo("0");

        source.run("INSERT INTO review VALUES (1, 1), (2, 1)");
        sync.ferry();
        assertThat(target.value("TABLE reviews")).isEqualTo("2");

        source.run("INSERT INTO review VALUES (3, 1)");
        sync.importer("refreshViews", false).ferry();
        assertThat(target.value("TABLE reviews")).isEqualTo("2");
    }

    @Test
    void aRenamedMaterializedViewIsPopulatedBeforeTheOneThatReadsIt() {
        source.run("""
                CREATE MATERIALIZED VIEW prices AS SELECT id, price FROM item;
                CREATE MATERIALIZED VIEW total AS SELECT sum(price) FROM prices""");
        sync.ferry();

        source.run("ALTER MATERIALIZED VIEW prices RENAME TO tariff");

        assertThat(sync.ferry().output()).doesNotContain("Could not refresh");
        assertThat(target.rows("TABLE tariff")).containsExactlyInAnyOrder("1|2", "2|30");
        assertThat(target.value("TABLE total")).isEqualTo("32");
    }
}
