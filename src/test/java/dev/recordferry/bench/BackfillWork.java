package dev.recordferry.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Wording;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** A backfill beside the ways of doing without one. Each gets a fresh table, and the same concurrent writer. */
record BackfillWork(Bench<PostgresHost> bench, Figures figures) {
    private static final String DATABASE = "backfill";
    private static final String FILL = "UPDATE orders SET total = price * quantity";
    private static final int LOOP_SAMPLE = 50_000;
    private static final Duration BETWEEN_WRITES = Duration.ofMillis(20);

    private record Timed(double seconds, double longestWait) {}

    void run(double scale) throws Exception {
        long rows = (long) (400_000 * scale);
        long sample = Math.min(rows, LOOP_SAMPLE);
        bench.source.create(DATABASE);
        Path folder = Files.createDirectories(bench.folder.resolve("backfills"));
        Path definition = Files.writeString(folder.resolve("total.yaml"), """
                database: shop
                select: SELECT id FROM orders WHERE total IS NULL
                execute: %s WHERE id = :id
                key: id
                """.formatted(FILL));
        Path settings = Files.writeString(
                bench.folder.resolve("backfill.properties"),
                "recordferry.databases.shop.url=" + bench.source.url(DATABASE));
        String jar = Path.of("target/recordferry.jar").toAbsolutePath().toString();

        try (Sql sql = bench.source.connect(DATABASE)) {
            Timed big = time(sql, rows, "one big UPDATE", () -> sql.run(FILL));
            Timed loop = time(sql, rows, "single updates, a sample", () -> loop(sql, sample));
            Timed backfill = time(
                    sql,
                    rows,
                    "backfill",
                    () -> Bench.call(
                            List.of("java", "-Xmx128m", "-jar", jar, "-c", settings.toString(), "backfill", "total")));
            assertThat(sql.number("SELECT count(*) FROM orders WHERE total = price * quantity"))
                    .isEqualTo(rows);

            String work = "Backfill of " + Wording.count(rows, "row");
            figures.ratio(work, backfill.seconds(), "one big `UPDATE`", big.seconds());
            figures.ratio(
                    work,
                    backfill.seconds(),
                    "single auto-committed updates, scaled up from " + Wording.number(sample),
                    loop.seconds() * (double) rows / (double) sample);
            figures.plain(
                    "A concurrent writer's longest wait",
                    String.format(
                            Locale.ROOT,
                            "%.2f s beside the backfill, %.2f s beside the big `UPDATE`",
                            backfill.longestWait(),
                            big.longestWait()));
        }
        // `check` would find it beside the settings of later parts.
        Files.delete(definition);
        bench.source.drop(DATABASE);
    }

    private static void loop(Sql sql, long rows) {
        sql.with(connection -> {
            try (PreparedStatement update = connection.prepareStatement(FILL + " WHERE id = ?")) {
                for (long id = 1; id <= rows; id++) {
                    update.setLong(1, id);
                    update.executeUpdate();
                }
            }
            return rows;
        });
    }

    /** The column is added after the table was analyzed, as by a migration. */
    private Timed time(Sql sql, long rows, String what, Runnable work) throws SQLException {
        sql.run("""
                DROP TABLE IF EXISTS orders;
                CREATE TABLE orders (id bigint PRIMARY KEY, price numeric(10, 2), quantity int, note text, visits int);
                INSERT INTO orders SELECT n, n %% 10000 / 100.0, 1 + n %% 5, md5(n::text), 0 FROM generate_series(1, %d) n""".formatted(rows));
        sql.run("VACUUM ANALYZE orders");
        sql.run("ALTER TABLE orders ADD total numeric(12, 2)");
        AtomicBoolean over = new AtomicBoolean();
        try (Sql writer = bench.source.connect(DATABASE)) {
            CompletableFuture<Double> longestWait = CompletableFuture.supplyAsync(() -> write(writer, rows, over));
            double seconds;
            try {
                seconds = bench.time(what, work);
            } finally {
                over.set(true);
            }
            return new Timed(seconds, longestWait.join());
        }
    }

    private static double write(Sql writer, long rows, AtomicBoolean over) {
        SplittableRandom random = new SplittableRandom(1);
        long longest = 0;
        while (!over.get()) {
            long start = System.nanoTime();
            writer.run("UPDATE orders SET visits = visits + 1 WHERE id = ?", 1 + random.nextLong(rows));
            longest = Math.max(longest, System.nanoTime() - start);
            LockSupport.parkNanos(BETWEEN_WRITES.toNanos());
        }
        return (double) longest / 1e9;
    }
}
