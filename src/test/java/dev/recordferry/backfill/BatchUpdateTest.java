package dev.recordferry.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whether or not a statement can serve a whole batch, the result is that of its rows in turn. */
class BatchUpdateTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            id             | n = n + :id WHERE id = :id AND n = 0                                      | 1,2,3,4
            id, 'x' AS s   | n = length(:s) + :id WHERE t.id = :id                                     | 2,3,4,5
            id, 1 AS one   | n = n + 1 WHERE id = :one                                                 | 4,0,0,0
            id             | n = n + 1 WHERE id = :id AND true OR id = 1                               | 4,1,1,1
            id             | n = n + 1 WHERE id = :id / 2                                              | 2,1,0,0
            id             | n = (SELECT sum(n) + 1 FROM t) WHERE id = :id                             | 1,2,4,8
            id             | n = total() + 1 WHERE id = :id                                            | 1,2,4,8
            id - 1 AS last | n = :last + 1 WHERE n = :last                                             | 4,4,4,4
            id - 1 AS last | (n, id) = (:last + 1, id) WHERE n = :last                                 | 4,4,4,4
            """)
    void rowsThatCouldMeetGoInTurn(String select, String update, String result, @TempDir Path folder) {
        try (Workplace place = new Workplace(Engine.POSTGRES.target(folder), folder)) {
            place.database.run("""
                    CREATE TABLE t (id int PRIMARY KEY, n int DEFAULT 0); INSERT INTO t SELECT generate_series(1, 4);
                    CREATE FUNCTION total() RETURNS bigint STABLE RETURN (SELECT sum(n) FROM t)""");
            place.task("SELECT " + select + " FROM t ORDER BY id", "UPDATE t SET " + update);

            place.run().succeeded();

            assertThat(place.database.value("SELECT string_agg(n::text, ',' ORDER BY id) FROM t"))
                    .isEqualTo(result);
        }
    }

    @Test
    void aTriggerSeesEachRowInTurn(@TempDir Path folder) {
        try (Workplace place = new Workplace(Engine.POSTGRES.target(folder), folder)) {
            place.items(3);
            place.database.run("""
                    CREATE TABLE seen (total bigint);
                    CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO seen SELECT sum(n) FROM item; RETURN NULL; END $$;
                    CREATE TRIGGER see AFTER UPDATE ON item FOR EACH ROW EXECUTE FUNCTION see()""");
            place.task("SELECT id FROM item", Workplace.COUNT_UP);

            place.run().succeeded();

            assertThat(place.database.rows("SELECT total FROM seen")).containsExactly("1", "2", "3");
        }
    }

    @Test
    void aPlainUpdateIsOneStatement(@TempDir Path folder) {
        try (Workplace place = new Workplace(Engine.POSTGRES.target(folder), folder)) {
            place.items(3);
            place.task("SELECT id FROM item", Workplace.COUNT_UP);

            place.run().succeeded();

            assertThat(place.counts()).containsExactly("1|3");
            assertThat(place.database.rows("SELECT DISTINCT xmin::text, cmin::text FROM item"))
                    .hasSize(1);
        }
    }
}
