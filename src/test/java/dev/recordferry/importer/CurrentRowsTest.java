package dev.recordferry.importer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Engine;
import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a filter gets from {@code current()}, and what that costs the target. */
class CurrentRowsTest {
    private static final int ROWS = 2000;

    @TempDir
    Path folder;

    @Test
    void mariaDbReadsManyRowsInOneQueryAndComparesKeysByItsOwnRules() {
        try (Sync sync = new Sync(Engine.MARIADB, folder);
                Sql target = sync.target.open()) {
            sync.both("""
                    CREATE TABLE accounts (
                        id bigint, login varchar(9) COLLATE utf8mb4_unicode_ci DEFAULT 'zoë', plan varchar(9),
                        town char(9) CHARACTER SET latin1 DEFAULT 'Köln', token binary(2) DEFAULT X'FF00',
                        opens time(3) DEFAULT '08:00:00.5', since timestamp(3) DEFAULT '2020-01-02 03:04:05.6',
                        kind enum('a', 'b') DEFAULT 'b', flags bit(3) DEFAULT 5, price decimal(5, 2) DEFAULT 1.5,
                        PRIMARY KEY (id, login, town, token, opens, since, kind, flags, price))""");
            keepsTheTargetsPlans(sync, () -> target.number("""
                    SELECT variable_value FROM information_schema.global_status WHERE variable_name = 'COM_SELECT'"""));
        }
    }

    @Test
    void h2ReadsManyRowsInOneQueryAndComparesKeysByItsOwnRules() {
        try (Sync sync = new Sync(Engine.H2, folder);
                Sql target = sync.target.open()) {
            sync.both("""
                    CREATE TABLE accounts (
                        id bigint, login varchar_ignorecase(9) DEFAULT 'zoë', plan varchar(9),
                        town char(9) DEFAULT 'Köln', token binary(2) DEFAULT X'FF00', opens time(3) DEFAULT '08:00:00.5',
                        kind enum('a', 'b') DEFAULT 'b', price decimal(5, 2) DEFAULT 1.5,
                        PRIMARY KEY (id, login, town, token, opens, kind, price))""");
            target.run("SET QUERY_STATISTICS_MAX_ENTRIES 10000");
            target.run("SET QUERY_STATISTICS TRUE");
            keepsTheTargetsPlans(sync, () -> target.number("""
                    SELECT COALESCE(SUM(execution_count), 0) FROM information_schema.query_statistics
                    WHERE sql_statement LIKE 'SELECT%'"""));
        }
    }

    /** The target has every second row, with its login in capitals. Neighbouring ids are equal as doubles. */
    private static void keepsTheTargetsPlans(Sync sync, LongSupplier queries) {
        sync.write("routes/import-filter.yaml", """
                - routeTemplate:
                    id: import-filter
                    parameters:
                      - name: name
                    route:
                      from:
                        uri: "direct:filter-{{name}}"
                        steps:
                          - split:
                              simple: "${body.rowsOf('accounts')}"
                              steps:
                                - script:
                                    simple: "${body.keepCurrent('plan')}"
                """);
        sync.source.run("INSERT INTO accounts (id, plan) " + values(1, "(900000000000000000 + %d, 'new')"));
        sync.target.run(
                "INSERT INTO accounts (id, login, plan) " + values(2, "(900000000000000000 + %1$d, 'ZOË', '%1$d')"));
        sync.export();
        long before = queries.getAsLong();

        sync.importRuns("--adopt").succeeded();

        assertThat(queries.getAsLong() - before).isBetween(1L, ROWS / 4L);
        assertThat(sync.target.rows("SELECT id - 900000000000000000, plan FROM accounts"))
                .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, ROWS)
                        .mapToObj(n -> n + "|" + (n % 2 == 0 ? Integer.toString(n) : "new"))
                        .toList());
    }

    private static String values(int step, String row) {
        return IntStream.rangeClosed(1, ROWS / step)
                .mapToObj(n -> row.formatted(n * step))
                .collect(Collectors.joining(", ", "VALUES ", ""));
    }
}
