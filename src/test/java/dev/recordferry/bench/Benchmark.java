package dev.recordferry.bench;

import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures the built jar beside its peers, in one run on one machine. docs/performance.md has the method. */
@Command(
        name = "bench/run",
        mixinStandardHelpOptions = true,
        description =
                "Needs PostgreSQL's, MariaDB's and MongoDB's programs, pgcopydb, mydumper, and about 3 GB of disk for each unit of scale.")
public final class Benchmark implements Callable<Integer> {
    enum Part {
        COPY,
        EXISTING,
        PGCOPYDB,
        MASK,
        ENCRYPTION,
        S3,
        SUBSET,
        CHURN,
        BACKLOG,
        GROWTH,
        LATENCY,
        TRANSACTION,
        HISTORY,
        BACKFILL,
        CHECK,
        SMALL,
        IDLE,
        MARIADB,
        FOLLOWER
    }

    @Option(names = "--scale", description = "5, the default, is 15.1 million rows.")
    double scale = 5;

    @Option(names = "--rounds", description = "How many days of churn for each way of starting. Default: 5.")
    int rounds = 5;

    @Option(names = "--runs", description = "How many times to measure copies, resyncs and backlogs. Default: 3.")
    int runs = 3;

    @Option(names = "--pagila", description = "A folder with pagila-schema.sql and pagila-data.sql, which IDLE needs.")
    Path pagila;

    @Parameters(description = "Only these parts: ${COMPLETION-CANDIDATES}.")
    Set<Part> parts = EnumSet.allOf(Part.class);

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        Figures figures = new Figures();
        try {
            if (!Collections.disjoint(parts, EnumSet.range(Part.COPY, Part.IDLE))) {
                postgres(figures);
            }
            if (parts.contains(Part.MARIADB) || parts.contains(Part.CHECK)) {
                try (Bench<MariaDbHost> bench =
                        new Bench<>(new MariaDbHost("--log-bin", "--binlog-format=ROW"), new MariaDbHost())) {
                    System.out.println(bench.source.run("mysql", "SELECT VERSION()"));
                    if (parts.contains(Part.MARIADB)) {
                        new MariaDbWork(bench, figures).run(scale, rounds);
                    }
                    if (parts.contains(Part.CHECK)) {
                        new CheckWork(bench, figures)
                                .run("MariaDB", script -> bench.source.run(CheckWork.DATABASE, script));
                    }
                }
            }
            if (parts.contains(Part.FOLLOWER)) {
                FollowerWork.run(figures, scale);
            }
        } finally {
            figures.print();
        }
        return 0;
    }

    private void postgres(Figures figures) throws Exception {
        try (Bench<PostgresHost> bench = new Bench<>(new PostgresHost(), new PostgresHost())) {
            System.out.printf(
                    "%d cores, %s, Java %s, PostgreSQL %s%n",
                    Runtime.getRuntime().availableProcessors(),
                    System.getProperty("os.arch"),
                    Runtime.version(),
                    bench.source.value("postgres", "SHOW server_version"));
            if (!Collections.disjoint(parts, EnumSet.range(Part.COPY, Part.GROWTH))) {
                shop(bench, figures);
            }
            if (parts.contains(Part.LATENCY)) {
                new LiveWork(bench, figures).latency();
            }
            if (parts.contains(Part.TRANSACTION)) {
                new LiveWork(bench, figures).largeTransaction((long) (2_000_000 * scale));
            }
            if (parts.contains(Part.HISTORY)) {
                new HistoryWork(bench, figures).run(scale);
            }
            if (parts.contains(Part.BACKFILL)) {
                new BackfillWork(bench, figures).run(scale);
            }
            if (parts.contains(Part.CHECK)) {
                new CheckWork(bench, figures).run("PostgreSQL", script -> bench.source.run(CheckWork.DATABASE, script));
            }
            if (parts.contains(Part.SMALL)) {
                new LiveWork(bench, figures).smallRuns();
            }
            if (parts.contains(Part.IDLE) && pagila != null) {
                new LiveWork(bench, figures).idle(pagila);
            }
        }
    }

    private void shop(Bench<PostgresHost> bench, Figures figures) throws Exception {
        ShopWork shop = new ShopWork(bench, figures, "shop", scale);
        ShopWork.Copies copies = shop.copies(runs, parts.contains(Part.EXISTING));
        double dump = copies.dump();
        double copy = copies.ours();
        if (parts.contains(Part.PGCOPYDB)) {
            figures.ratio("First copy into an empty database", copy, "pgcopydb", shop.pgcopydb());
        }
        if (parts.contains(Part.MASK)) {
            shop.masked();
        }
        if (parts.contains(Part.ENCRYPTION)) {
            shop.encrypted();
        }
        if (parts.contains(Part.S3)) {
            figures.ratio("First copy through S3, 30 ms a request", shop.throughS3(), "dump plus restore", dump);
        }
        if (parts.contains(Part.SUBSET)) {
            new SubsetWork(bench, figures, "shop").run(runs, dump);
        }
        double scan = 0;
        if (parts.contains(Part.CHURN) || parts.contains(Part.GROWTH)) {
            scan = shop.churn(rounds, dump);
        }
        if (parts.contains(Part.BACKLOG)) {
            shop.backlog(runs);
        }
        shop.close();
        if (parts.contains(Part.GROWTH)) {
            ShopWork small = new ShopWork(bench, new Figures(), "small", scale / 10);
            figures.ratio("First copy", copy, "a tenth of the rows", small.firstCopy());
            figures.ratio("1% changed, scan", scan, "a tenth of the rows", small.churn(Math.min(3, rounds), dump));
            small.close();
        }
    }
}
