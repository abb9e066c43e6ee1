package dev.recordferry.bench;

import static org.awaitility.Awaitility.await;

import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Wording;
import dev.recordferry.storage.FaultyProxy;
import dev.recordferry.storage.S3Server;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The measurements on bench/shop.sql. */
final class ShopWork {
    private static final String[] MASKS = {
        "maskSecret=only-for-the-benchmark-0123456789abcdef",
        "mask.customers.email=email",
        "mask.customers.name=name",
        "mask.customers.phone=phone",
        "mask.customers.born=date",
        "mask.orders.address=address",
        "mask.*.*=keep"
    };

    private final Bench<PostgresHost> bench;
    private final Figures figures;
    private final String shop;
    private final Bench<?>.Pair scan;
    private Bench<?>.Pair log;
    private int day;

    ShopWork(Bench<PostgresHost> bench, Figures figures, String shop, double scale) {
        this.bench = bench;
        this.figures = figures;
        this.shop = shop;
        bench.source.create(shop);
        bench.time(
                "loading " + shop + " at scale " + scale,
                () -> bench.source.script(shop, Path.of("bench/shop.sql"), "scale=" + scale));
        scan = bench.new Pair(shop, shop + "_scan");
    }

    double dumpAndRestore() {
        String dump = bench.folder.resolve("dump").toString();
        bench.target.create("restored");
        double seconds = bench.time(
                        "pg_dump -Fd -j2",
                        () -> Bench.call(bench.source.client("pg_dump", "-Fd", "-j2", "-f", dump, shop)))
                + bench.time(
                        "pg_restore -j2",
                        () -> Bench.call(bench.target.client("pg_restore", "-j2", "-d", "restored", dump)));
        bench.requireEqual(shop, "restored");
        bench.target.drop("restored");
        return seconds;
    }

    double firstCopy() {
        double seconds = scan.sync();
        settle(scan);
        bench.requireEqual(shop, scan.name);
        figures.plain("verify", String.format(Locale.ROOT, "%.1f s", scan.time("verify")));
        return seconds;
    }

    /** In turns, and the median of each. */
    void masked() {
        List<Double> plain = new ArrayList<>();
        List<Double> masked = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            plain.add(firstExport(bench.new Pair(shop, "plain")));
            masked.add(firstExport(bench.new Pair(shop, "masked", MASKS)));
        }
        figures.ratio("First export, five columns masked", Figures.median(masked), "unmasked", Figures.median(plain));
    }

    private static double firstExport(Bench<?>.Pair pair) {
        double seconds = pair.time("export");
        pair.drop();
        return seconds;
    }

    /** Right after a plain copy that is timed in the same way. */
    void encrypted() {
        double plain = copyAndDrop(bench.new Pair(shop, "plain"));
        String key = "encryptionKey=" + EncryptionKeys.generate();
        Bench<?>.Pair pair = bench.new Pair(shop, "encrypted", key);
        pair.set("importers.i." + key);
        figures.ratio("First copy, encrypted", copyAndDrop(pair), "plain", plain);
    }

    private double copyAndDrop(Bench<?>.Pair pair) {
        double seconds = pair.sync();
        bench.requireEqual(shop, pair.name);
        pair.drop();
        return seconds;
    }

    double throughS3() throws Exception {
        try (S3Server server = S3Server.start();
                FaultyProxy proxy = new FaultyProxy(server)) {
            proxy.delay(Duration.ofMillis(30));
            Bench<?>.Pair pair = bench.new Pair(shop, "s3");
            pair.set(
                    "storages.bucket.url=s3://" + server.newBucket(),
                    "storages.bucket.endpoint=" + proxy.endpoint(),
                    "storages.bucket.region=us-east-1",
                    "storages.bucket.accessKey=" + server.accessKey(),
                    "storages.bucket.secretKey=" + server.secretKey());
            return copyAndDrop(pair);
        }
    }

    /** Both captures follow the same days. Returns the median for scan. */
    double churn(int rounds, double dump) {
        startLog();
        long first = scan.bytes();
        List<Double> scans = new ArrayList<>();
        List<Double> logs = new ArrayList<>();
        for (int i = 0; i < rounds; i++) {
            change(1);
            scans.add(scan.sync());
            logs.add(log.sync());
        }
        bench.requireEqual(shop, scan.name, log.name);
        figures.ratio("1% changed, scan", Figures.median(scans), "dump plus restore", dump);
        figures.ratio("1% changed, log", Figures.median(logs), "dump plus restore", dump);
        long each = (scan.bytes() - first) / rounds;
        figures.plain(
                "Bytes written by a 1% scan run",
                String.format(
                        Locale.ROOT,
                        "%s, %.1f%% of the first run's %s",
                        Wording.bytes(each),
                        100.0 * each / first,
                        Wording.bytes(first)));
        return Figures.median(scans);
    }

    /** The scan's copy, which is equal to the source by now, becomes the subscriber. */
    void backlog() {
        startLog();
        bench.source.run(shop, "CREATE PUBLICATION builtin FOR ALL TABLES");
        bench.target.run(
                scan.name,
                "CREATE SUBSCRIPTION builtin CONNECTION 'host=127.0.0.1 port=" + bench.source.port
                        + " user=postgres dbname=" + shop
                        + "' PUBLICATION builtin WITH (copy_data = false, enabled = false)");
        change(10);
        // The last change, by whose arrival the subscriber is known to have caught up.
        bench.source.run(shop, "UPDATE products SET sku = 'LAST' WHERE id = 1");
        double ours = log.sync();
        double builtIn = bench.time("built-in replication", () -> {
            try (Sql subscriber = bench.target.connect(scan.name)) {
                subscriber.run("ALTER SUBSCRIPTION builtin ENABLE");
                await().atMost(Duration.ofHours(1))
                        .until(() -> subscriber.exists("SELECT FROM products WHERE sku = 'LAST'"));
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
        bench.target.run(scan.name, "DROP SUBSCRIPTION builtin");
        bench.requireEqual(shop, log.name, scan.name);
        figures.ratio("10% backlog, log", ours, "built-in replication", builtIn);
    }

    private void startLog() {
        if (log == null) {
            log = bench.new Pair(shop, shop + "_log", "capture=log");
            log.sync();
            settle(log);
        }
    }

    private void change(int percent) {
        bench.source.script(shop, Path.of("bench/churn.sql"), "percent=" + percent, "round=" + ++day);
    }

    /** Does now what autovacuum would do to a new copy in the middle of somebody's measurement. */
    private void settle(Bench<?>.Pair pair) {
        bench.target.run(pair.name, "VACUUM (ANALYZE)");
    }

    void close() {
        scan.drop();
        if (log != null) {
            Bench.call(log.command("export", "--release"));
            log.drop();
        }
        bench.source.drop(shop);
    }
}
