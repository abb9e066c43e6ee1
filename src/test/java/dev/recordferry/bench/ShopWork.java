package dev.recordferry.bench;

import static org.awaitility.Awaitility.await;

import dev.recordferry.bench.Bench.Start;
import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.model.Wording;
import dev.recordferry.storage.FaultyProxy;
import dev.recordferry.storage.S3Server;
import java.io.File;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;

/** The measurements on bench/shop.sql. */
final class ShopWork {
    private static final String DUMP = "dump plus restore";
    private static final int RUNS_UNTIL_CLASS_ARCHIVE = 4;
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
    private int launched;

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

    /** Each contestant copies the whole database in turn, several times. Returns the medians. */
    Copies copies(int runs, boolean intoExistingSchema) {
        List<Double> dumps = new ArrayList<>();
        List<Double> copies = new ArrayList<>();
        List<Double> existing = new ArrayList<>();
        for (int run = 0; run < runs; run++) {
            dumps.add(dumpAndRestore());
            scan.drop();
            bench.target.create(scan.name);
            double export = scan.time("export");
            if (intoExistingSchema) {
                existing.add(export + importIntoExistingSchema());
            }
            copies.add(export + scan.time("import"));
            bench.requireEqual(shop, scan.name);
        }
        settle(scan);
        Copies medians = new Copies(Figures.median(dumps), Figures.median(copies));
        figures.ratio("First copy into an empty database", medians.ours(), DUMP, medians.dump());
        if (intoExistingSchema) {
            figures.ratio("First copy into an existing schema", Figures.median(existing), DUMP, medians.dump());
            double resync = Figures.median(runs, () -> scan.time("import", "--resync"));
            figures.ratio("A resync that changes nothing", resync, DUMP, medians.dump());
        }
        figures.plain("verify", String.format(Locale.ROOT, "%.1f s", scan.time("verify")));
        return medians;
    }

    /** The seconds for a dump plus restore, and for a first copy into an empty database. */
    record Copies(double dump, double ours) {}

    private double dumpAndRestore() {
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
        FileUtils.deleteQuietly(new File(dump));
        return seconds;
    }

    /** Imports the scan's run into empty tables that already have their indexes and keys. */
    private double importIntoExistingSchema() {
        Bench<?>.Pair pair = bench.new Pair(shop, "migrated");
        pair.set("importers.i.pathPrefix=" + scan.name);
        Path schema = bench.folder.resolve("schema.sql");
        Bench.call(bench.source.client("pg_dump", "--schema-only", "-f", schema.toString(), shop));
        bench.target.script(pair.name, schema);
        double seconds = pair.time("import");
        bench.requireEqual(shop, pair.name);
        pair.drop();
        return seconds;
    }

    double pgcopydb() {
        bench.target.create("cloned");
        String clone = "pgcopydb clone --restart --table-jobs 2 --index-jobs 2 --source %s --target %s --dir %s"
                .formatted(bench.source.uri(shop), bench.target.uri("cloned"), bench.folder.resolve("pgcopydb"));
        double seconds = bench.time("pgcopydb clone", () -> Bench.call(List.of("sh", "-c", clone)));
        bench.requireEqual(shop, "cloned");
        bench.target.drop("cloned");
        return seconds;
    }

    double firstCopy() {
        double seconds = scan.sync();
        settle(scan);
        bench.requireEqual(shop, scan.name);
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

    /** Both captures follow the same days, which take turns in how they start. Returns the median for scan with the jar. */
    double churn(int rounds, double dump) {
        buildClassArchives();
        for (Start start : Start.values()) {
            double idle = Figures.median(3, () -> scan.time(start, "export"));
            figures.ratio("Export with nothing changed, scan" + start.label, idle, DUMP, dump);
        }
        startLog();
        long first = scan.bytes();
        Map<String, List<Double>> seconds = new TreeMap<>();
        for (int i = 0; i < rounds; i++) {
            for (Start start : Start.values()) {
                change(1);
                seconds.computeIfAbsent("scan" + start.label, any -> new ArrayList<>())
                        .add(scan.sync(start));
                seconds.computeIfAbsent("log" + start.label, any -> new ArrayList<>())
                        .add(log.sync(start));
            }
        }
        bench.requireEqual(shop, scan.name, log.name);
        seconds.forEach((how, times) -> figures.ratio("1% changed, " + how, Figures.median(times), DUMP, dump));
        long each = (scan.bytes() - first) / rounds / Start.values().length;
        figures.plain(
                "Bytes written by a 1% scan run",
                String.format(
                        Locale.ROOT,
                        "%s, %.1f%% of the first run's %s",
                        Wording.bytes(each),
                        100.0 * each / first,
                        Wording.bytes(first)));
        return Figures.median(seconds.get("scan"));
    }

    /** The scan's copy, which is equal to the source by now, becomes the subscriber. */
    void backlog(int runs) {
        buildClassArchives();
        startLog();
        bench.source.run(shop, "CREATE PUBLICATION builtin FOR ALL TABLES");
        bench.target.run(
                scan.name,
                "CREATE SUBSCRIPTION builtin CONNECTION '" + bench.source.uri(shop)
                        + "' PUBLICATION builtin WITH (copy_data = false, enabled = false)");
        Map<Start, List<Double>> ours = new EnumMap<>(Start.class);
        Map<Start, List<Double>> builtIn = new EnumMap<>(Start.class);
        for (int run = 0; run < runs; run++) {
            for (Start start : Start.values()) {
                change(10);
                // The last change, by whose arrival the subscriber is known to have caught up.
                String last = "'LAST " + day + "'";
                bench.source.run(shop, "UPDATE products SET sku = " + last + " WHERE id = 1");
                ours.computeIfAbsent(start, any -> new ArrayList<>()).add(log.sync(start));
                builtIn.computeIfAbsent(start, any -> new ArrayList<>())
                        .add(bench.time("built-in replication", () -> replicateUntil(last)));
            }
        }
        bench.target.run(scan.name, "DROP SUBSCRIPTION builtin");
        bench.requireEqual(shop, log.name, scan.name);
        ours.forEach((start, times) -> figures.ratio(
                "10% backlog, log" + start.label,
                Figures.median(times),
                "built-in replication",
                Figures.median(builtIn.get(start))));
    }

    private void replicateUntil(String sku) {
        try (Sql subscriber = bench.target.connect(scan.name)) {
            subscriber.run("ALTER SUBSCRIPTION builtin ENABLE");
            await().atMost(Duration.ofHours(1))
                    .until(() -> subscriber.exists("SELECT FROM products WHERE sku = " + sku));
            subscriber.run("ALTER SUBSCRIPTION builtin DISABLE");
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** As the first few days of use would. */
    private void buildClassArchives() {
        for (; launched < RUNS_UNTIL_CLASS_ARCHIVE; launched++) {
            change(0.1);
            scan.sync(Start.LAUNCHER);
        }
    }

    private void startLog() {
        if (log == null) {
            log = bench.new Pair(shop, shop + "_log", "capture=log");
            log.sync();
            settle(log);
        }
    }

    private void change(double percent) {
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
