package dev.recordferry.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What row history costs a writer: one connection's single-row updates, each its own transaction, on three equal tables.
 * They take turns in short rounds, so that whatever else the machine does meets all alike.
 */
record HistoryWork(Bench<PostgresHost> bench, Figures figures) {
    private static final String DATABASE = "history";
    private static final int ROWS = 100_000;
    private static final long ROUND_NANOS = 250_000_000;
    private static final List<String> TABLES = List.of("plain", "audited", "recorded");

    private static final String TABLE = """
            CREATE TABLE %1$s (id bigint PRIMARY KEY, name text, email text, status text, balance numeric(12, 2), visits int, note text, updated_at timestamptz);
            INSERT INTO %1$s SELECT n, 'Customer ' || n, 'customer' || n || '@example.com', 'active', n %% 1000, 0, md5(n::text), now() FROM generate_series(1, %2$d) n;
            ANALYZE %1$s""";

    /** It keeps the whole old row, in a table with no index but its key. */
    private static final String AUDIT = """
            CREATE TABLE audit (id bigserial PRIMARY KEY, at timestamptz, author text, operation text, row_id bigint, old jsonb);
            CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
              INSERT INTO audit (at, author, operation, row_id, old) VALUES (now(), current_user, TG_OP, OLD.id, to_jsonb(OLD));
              RETURN NULL;
            END $$;
            CREATE TRIGGER audit AFTER UPDATE ON audited FOR EACH ROW EXECUTE FUNCTION audit()""";

    void run(double scale) throws Exception {
        bench.source.create(DATABASE);
        try (Sql sql = bench.source.connect(DATABASE)) {
            TABLES.forEach(table -> sql.run(TABLE.formatted(table, ROWS)));
            sql.run(AUDIT);
            Path settings = Files.writeString(
                    bench.folder.resolve("history.properties"),
                    "recordferry.databases.d.url=" + bench.source.url(DATABASE));
            Bench.call(List.of(
                    "java",
                    "-jar",
                    Path.of("target/recordferry.jar").toAbsolutePath().toString(),
                    "-c",
                    settings.toString(),
                    "history",
                    "enable",
                    "d",
                    "recorded"));
            int rounds = (int) Math.max(5, Math.min(50, 10 * scale));
            measure(sql, rounds, "");
            sql.run("SET synchronous_commit = off");
            measure(sql, rounds, ", `synchronous_commit=off`");

            String log = sql.texts("SELECT tablename FROM pg_tables WHERE tablename LIKE 'recordferry_history%'")
                    .get(0);
            assertThat(sql.number("SELECT count(*) FROM " + log + " WHERE operation = 'update'"))
                    .isEqualTo(sql.number("SELECT sum(visits) FROM recorded"));
        }
        bench.source.drop(DATABASE);
    }

    private void measure(Sql sql, int rounds, String variant) {
        Random random = new Random(1);
        bench.source.settle();
        TABLES.forEach(table -> IntStream.range(0, 4).forEach(warmUp -> rate(sql, table, random)));
        List<double[]> rates = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            double[] each = new double[TABLES.size()];
            for (int turn = 0; turn < each.length; turn++) {
                int table = (round + turn) % each.length;
                each[table] = rate(sql, TABLES.get(table), random);
            }
            rates.add(each);
        }
        Function<Function<double[], Double>, Double> median =
                figure -> Figures.median(rates.stream().map(figure).toList());
        figures.plain(
                "Single-row updates with history" + variant,
                String.format(
                        Locale.ROOT,
                        "%,.0f a second: %.2f × the %,.0f with no trigger, %.2f × the %,.0f with a minimal audit trigger",
                        median.apply(each -> each[2]),
                        median.apply(each -> each[2] / each[0]),
                        median.apply(each -> each[0]),
                        median.apply(each -> each[2] / each[1]),
                        median.apply(each -> each[1])));
    }

    /** Updates a second, over one round. */
    private static double rate(Sql sql, String table, Random random) {
        return sql.with(connection -> {
            try (PreparedStatement update = connection.prepareStatement(
                    "UPDATE " + table + " SET visits = visits + 1, updated_at = now() WHERE id = ?")) {
                long start = System.nanoTime();
                int done = 0;
                for (; System.nanoTime() - start < ROUND_NANOS; done++) {
                    update.setLong(1, 1L + random.nextInt(ROWS));
                    update.executeUpdate();
                }
                return done * 1e9 / (System.nanoTime() - start);
            }
        });
    }
}
