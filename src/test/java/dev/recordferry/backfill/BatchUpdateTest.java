package dev.recordferry.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Engine;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whether or not a statement can serve a whole batch, the result is that of its rows in turn. */
class BatchUpdateTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            id             | n = n + :id WHERE id = :id AND n = 0                                      | 1,2,3,4 | 1
            id, 'x' AS s   | n = length(:s) + :id WHERE t.id = :id                                     | 2,3,4,5 | 1
            id, 1 AS one   | n = n + 1 WHERE id = :one                                                 | 4,0,0,0 | 4
            id             | n = n + 1 WHERE id = :id AND true OR id = 1                               | 4,1,1,1 | 4
            id             | n = n + 1 WHERE id = :id / 2                                              | 2,1,0,0 | 4
            id             | n = (SELECT sum(n) + 1 FROM t) WHERE id = :id                             | 1,2,4,8 | 4
            id             | n = total() + 1 WHERE id = :id                                            | 1,2,4,8 | 4
            id - 1 AS last | n = :last + 1 WHERE n = :last                                             | 4,4,4,4 | 4
            id - 1 AS last | (n, id) = (:last + 1, id) WHERE n = :last                                 | 4,4,4,4 | 4
            """)
    void rowsThatCouldMeetGoInTurn(
            String select, String update, String result, String statements, @TempDir Path folder) {
        try (Workplace place = new Workplace(Engine.POSTGRES.target(folder), folder)) {
            place.database.run("""
                    CREATE TABLE t (id int PRIMARY KEY, n int DEFAULT 0); INSERT INTO t SELECT generate_series(1, 4);
                    CREATE FUNCTION total() RETURNS bigint STABLE RETURN (SELECT sum(n) FROM t);
                    CREATE SEQUENCE statements;
                    CREATE FUNCTION counted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM nextval('statements'); RETURN NULL; END $$;
                    CREATE TRIGGER counted AFTER UPDATE ON t EXECUTE FUNCTION counted()""");
            place.task("SELECT " + select + " FROM t ORDER BY id", "UPDATE t SET " + update);

            place.run().succeeded();

            assertThat(place.database.value("SELECT string_agg(n::text, ',' ORDER BY id) FROM t"))
                    .isEqualTo(result);
            assertThat(place.database.value("SELECT last_value FROM statements"))
                    .isEqualTo(statements);
        }
    }
}
