package dev.recordferry.database.h2.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.Snapshot;
import dev.recordferry.database.SnapshotLostException;
import dev.recordferry.database.h2.H2Database;
import dev.recordferry.database.h2.TestDatabase;
import dev.recordferry.database.h2.WithFerry;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class H2SnapshotTest extends WithFerry {
    @BeforeEach
    void twoTables() {
        source.sql.run("""
                CREATE TABLE a (id INT PRIMARY KEY, n INT); INSERT INTO a VALUES (1, 10), (2, 20);
                CREATE TABLE b (id INT PRIMARY KEY, n INT); INSERT INTO b VALUES (1, 10), (2, 20)""");
    }

    private static Table table(Snapshot snapshot, String name) {
        return snapshot.catalog().table(TestDatabase.name(name)).orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "UPDATE b SET n = 0; INSERT INTO b VALUES (3, 30)",
                "TRUNCATE TABLE b",
                "DELETE FROM b; CREATE INDEX ON b (n, id)"
            })
    void aTableThatIsNotReadYetStandsAsAtTheStart(String meanwhile) {
        try (Snapshot snapshot = source.snapshot()) {
            source.sql.run(meanwhile);
            assertThat(TestDatabase.lines(snapshot, table(snapshot, "B"))).containsExactly("1\t10", "2\t20");
            assertThat(TestDatabase.drain(snapshot.slices(table(snapshot, "B"), "b.n > 10 -- why?")
                            .get(0)
                            .rows()
                            .get()))
                    .containsExactly("2\t20");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE b ADD x INT",
                "ALTER TABLE b DROP COLUMN n",
                "ALTER TABLE b ALTER n SET DATA TYPE VARCHAR USING 'x'",
                "DROP TABLE b",
                "DROP TABLE b; CREATE TABLE b (id INT PRIMARY KEY, n INT)"
            })
    void aMigrationLosesTheSnapshot(String migration) {
        try (Snapshot snapshot = source.snapshot()) {
            source.sql.run(migration);
            for (String where : Arrays.asList(null, "id > 0")) {
                assertThatThrownBy(() -> TestDatabase.drain(snapshot.slices(table(snapshot, "B"), where)
                                .get(0)
                                .rows()
                                .get()))
                        .isInstanceOf(SnapshotLostException.class);
            }
        }
    }

    @Test
    void readersOfSeveralThreadsShareTheSnapshot() {
        source.sql.run(
                "INSERT INTO a SELECT x, x FROM SYSTEM_RANGE(3, 3000); INSERT INTO b SELECT x, x FROM SYSTEM_RANGE(3, 3000)");
        try (Snapshot snapshot = source.snapshot()) {
            List<CompletableFuture<List<String>>> readers = Stream.of("A", "B", "A", "B")
                    .map(name -> CompletableFuture.supplyAsync(
                            () -> TestDatabase.lines(snapshot, table(snapshot, name)),
                            task -> new Thread(task).start()))
                    .toList();
            source.sql.run("DELETE FROM a; DELETE FROM b");
            readers.forEach(reader -> assertThat(Set.copyOf(reader.join())).hasSize(3000));
        }
    }

    @Test
    void rowsStreamAndAFailureQuotesNoValue() {
        source.sql.run("CREATE TABLE c (id INT PRIMARY KEY, v VARCHAR); INSERT INTO c VALUES (1, '1'), (2, 'private')");
        try (Snapshot snapshot = source.snapshot();
                LineReader reader = snapshot.slices(table(snapshot, "C"), "CAST(v AS INT) > 0")
                        .get(0)
                        .rows()
                        .get()) {
            assertThat(reader.next()).asString(UTF_8).isEqualTo("1\t1");
            assertThatThrownBy(reader::next)
                    .isInstanceOf(FerryException.class)
                    .hasMessageNotContaining("private")
                    .hasNoCause();
        }
    }

    @Test
    void linesHoldTheColumnsAskedFor() {
        try (Snapshot snapshot = source.snapshot()) {
            Table a = table(snapshot, "A");
            assertThat(TestDatabase.lines(
                            snapshot,
                            a.withColumns(List.of(
                                    a.columns().get(1).withhold(), a.columns().get(0)))))
                    .containsExactly("\\N\t1", "\\N\t2");
        }
    }

    @Test
    void selectIsEnoughAndItsLackIsTold() {
        source.sql.run("CREATE USER reader PASSWORD 'reader'; GRANT SELECT ON a TO reader");
        H2Database database = TestDatabase.at(source.url, "reader");
        assertThatThrownBy(() -> database.snapshot(TestDatabase::everything))
                .hasMessageContaining("GRANT SELECT ON \"PUBLIC\".\"B\" TO \"READER\";");
        source.sql.run("GRANT SELECT ON b TO reader");
        try (Snapshot snapshot = database.snapshot(TestDatabase::everything)) {
            assertThat(snapshot.catalog()).isEqualTo(source.catalog());
            assertThat(TestDatabase.lines(snapshot, table(snapshot, "B"))).hasSize(2);
        }
    }

    @Test
    void aSourceThatIsNotThereIsNotCreated() {
        H2Database absent = TestDatabase.at("jdbc:h2:" + folder.resolve("typo") + ";IFEXISTS=FALSE", "sa");
        assertThatThrownBy(() -> absent.snapshot(TestDatabase::everything))
                .hasMessageContainingAll("shop", "does not exist");
        assertThat(absent.readLedger("primary").entry()).isEmpty();
        assertThat(folder).isDirectoryNotContaining("glob:**typo*");
    }

    @Test
    void aFailureToConnectHoldsNoPassword() {
        for (String url : List.of(source.url, source.url + ";hunter2", "jdbc:h2:relative;PASSWORD=hunter2")) {
            assertThatThrownBy(() -> TestDatabase.at(url, "hunter2").snapshot(TestDatabase::everything))
                    .hasMessageContaining("Cannot open the database shop")
                    .hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void theIdentityIsTheSameByAnotherAddress() {
        try (Snapshot direct = source.snapshot();
                Snapshot roundabout = TestDatabase.at("jdbc:h2:file:" + folder + "/./source", "sa")
                        .snapshot(TestDatabase::everything);
                Snapshot other = target.snapshot()) {
            assertThat(direct.identity()).isEqualTo(roundabout.identity()).isNotEqualTo(other.identity());
        }
    }
}
