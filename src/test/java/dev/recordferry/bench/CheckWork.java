package dev.recordferry.bench;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** {@code check} with suggestions for every column of 500 tables: five of 300,000 rows, 45 of 10,000, the rest of 500. */
record CheckWork(Bench<?> bench, Figures figures) {
    static final String DATABASE = "many";

    private static final int TABLES = 500;
    private static final int TABLES_IN_A_SCRIPT = 50;
    private static final String TABLE = """
            CREATE TABLE t%1$d (id bigint PRIMARY KEY, account_id bigint, email varchar(80) UNIQUE CHECK (email LIKE '%%@%%'),
              full_name varchar(80), phone varchar(20), status varchar(12) NOT NULL, amount decimal(10, 2) CHECK (amount >= 0),
              active boolean, created_at timestamp, token char(32), note text, profile json, deleted_reason text);
            INSERT INTO t%1$d SELECT n, MOD(n, 97), CONCAT('user', n, '.%1$d@example.org'), CONCAT('Ann Smith ', n), CONCAT('+44 20 7946 ', 1000 + MOD(n, 9000)),
              CASE MOD(n, 3) WHEN 0 THEN 'open' ELSE 'closed' END, n / 7, n > 9, TIMESTAMP '2026-01-01 00:00:00', MD5(CONCAT(n, '-%1$d')),
              CONCAT('Called about order ', n, ', and will call again next week.'), %3$s, NULL
            FROM %2$s;
            """;

    void run(String engine, Consumer<String> script) {
        bench.source.create(DATABASE);
        for (int first = 0; first < TABLES; first += TABLES_IN_A_SCRIPT) {
            script.accept(IntStream.range(first, first + TABLES_IN_A_SCRIPT)
                    .mapToObj(number -> table(engine, number))
                    .collect(joining()));
        }
        Bench<?>.Pair pair = bench
        .new Pair(
                DATABASE,
                "checked",
                "maskSecret=" + "a secret for the benchmark ".repeat(2).strip(),
                "maskFile=" + bench.folder.resolve("masks.properties"));
        figures.plain(
                engine + ": `check --write-masks` on 500 tables",
                String.format(Locale.ROOT, "%.1f s", pair.time("check", "--write-masks")));
        pair.drop();
        bench.source.drop(DATABASE);
    }

    private static String table(String engine, int number) {
        int rows = number % 100 == 0 ? 300_000 : number % 10 == 0 ? 10_000 : 500;
        return engine.equals("MariaDB")
                ? TABLE.formatted(
                        number,
                        "(SELECT seq AS n FROM seq_1_to_" + rows + ") numbers",
                        "JSON_OBJECT('city', 'Leeds', 'visits', n)")
                : TABLE.formatted(
                        number,
                        "generate_series(1, " + rows + ") n",
                        "json_build_object('city', 'Leeds', 'visits', n)");
    }
}
