package dev.recordferry.bench;

import dev.recordferry.testing.Sync;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The measurements on bench/shop-mariadb.sql. */
record MariaDbWork(Bench<MariaDbHost> bench, Figures figures) {
    void run(double scale, int rounds) {
        bench.source.create("shop");
        bench.time("loading shop at scale " + scale, () -> script("SET @scale = " + scale, "shop-mariadb.sql"));
        bench.target.create("restored");
        double dump = bench.time(
                "mariadb-dump | mariadb",
                () -> Bench.call(List.of(
                        "bash",
                        "-o",
                        "pipefail",
                        "-c",
                        bench.source.client("mariadb-dump") + " --single-transaction shop | "
                                + bench.target.client("mariadb") + " restored")));
        bench.requireEqual("shop", "restored");
        bench.target.drop("restored");

        Bench<?>.Pair scan = bench.new Pair("shop", "shop_scan");
        Bench<?>.Pair log = bench.new Pair("shop", "shop_log", "capture=log");
        figures.ratio("MariaDB: first copy", scan.sync(), "dump piped into the client", dump);
        log.sync();
        List<Double> scans = new ArrayList<>();
        List<Double> logs = new ArrayList<>();
        for (int round = 1; round <= rounds; round++) {
            script("SET @round = " + round, "churn-mariadb.sql");
            scans.add(scan.sync());
            logs.add(log.sync());
        }
        bench.requireEqual("shop", scan.name, log.name);
        figures.ratio("MariaDB: 1% changed, scan", Figures.median(scans), "dump piped into the client", dump);
        figures.ratio("MariaDB: 1% changed, log", Figures.median(logs), "dump piped into the client", dump);
    }

    private void script(String first, String file) {
        bench.source.run("shop", first + ";\n" + Sync.text(Path.of("bench", file)));
    }
}
