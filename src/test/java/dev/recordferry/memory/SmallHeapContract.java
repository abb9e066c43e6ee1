package dev.recordferry.memory;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.config.EncryptionKeys;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What must fit a small heap, on every engine. */
abstract class SmallHeapContract extends SyncTest {
    private int heapMegabytes = 96;

    /** The heap in which the largest rows are tried. */
    int heapForLargestRows() {
        return 96;
    }

    abstract String textType();

    abstract String binaryType();

    /** An SQL expression for a binary value of this many bytes. */
    abstract String bytes(int count);

    private Result run(String command) {
        return sync.start(List.of("-Xmx" + heapMegabytes + "m"), command).await();
    }

    private void exportImportAndVerify() {
        run("export").succeeded();
        run("import").succeeded();
        run("verify").succeeded().says("matches");
    }

    private static String forTables(int count, String pattern) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(n -> pattern.replace("#", Integer.toString(n)))
                .collect(joining("; "));
    }

    @Test
    void finishedFilesTakeNoHeap() {
        sync.both("CREATE TABLE t (id int PRIMARY KEY)");
        source.run("INSERT INTO t " + values(1000, "(%d)"));
        sync.exporter("batchSize", 1).export();

        run("import").succeeded();

        assertThat(sync.dataFiles()).hasSize(1000);
        sync.assertSame();
    }

    @Test
    void theLargestRowsFitWhateverJobsIs() {
        heapMegabytes = heapForLargestRows();
        // Just under an eighth of the heap.
        int largest = heapMegabytes * 120_000;
        String key = EncryptionKeys.generate();
        sync.exporter("jobs", 64).importer("jobs", 64);
        sync.exporter("encryptionKey", key).importer("encryptionKey", key);
        sync.exporter("maskSecret", "0123456789abcdef".repeat(3));
        List.of("t1", "t2", "t3").forEach(table -> sync.exporter("mask." + table + ".email", "email"));
        List.of("t1", "t2", "t3", "b1", "b2", "keyless1", "keyless2")
                .forEach(table -> sync.exporter("mask." + table + ".*", "keep"));
        source.run(forTables(3, "CREATE TABLE t# (id int PRIMARY KEY, v " + textType() + ", email varchar(80))"));
        source.run(forTables(2, "CREATE TABLE b# (id int PRIMARY KEY, v " + binaryType() + ")"));
        source.run(forTables(2, "CREATE TABLE keyless# (v " + textType() + ")"));
        String quotes = "repeat('\"', " + largest + ")";
        source.run(forTables(3, "INSERT INTO t# " + values(2, "(%d, " + quotes + ", 'ann@shop.test')")));
        source.run(forTables(2, "INSERT INTO b# " + values(2, "(%d, " + bytes(largest / 2) + ")")));
        source.run(forTables(2, "INSERT INTO keyless# VALUES (repeat('k', " + largest + "))"));
        exportImportAndVerify();

        source.run(forTables(3, "UPDATE t# SET v = repeat('y', " + largest + ") WHERE id = 1"));
        source.run(forTables(2, "UPDATE b# SET v = " + bytes(largest / 2 - 1) + " WHERE id = 1"));
        source.run(forTables(2, "UPDATE keyless# SET v = repeat('m', " + largest + ")"));
        exportImportAndVerify();

        assertThat(target.rows("SELECT length(v) FROM t3")).containsExactly("" + largest, "" + largest);
    }

    @Test
    void aBinaryValueCountsTwice() {
        source.run("CREATE TABLE t (id int PRIMARY KEY, v " + binaryType() + ")");
        source.run("INSERT INTO t VALUES (1, " + bytes(7_000_000) + ")");

        run("export").failed(1, "A row of t is larger than", "binary value counts twice");

        assertThat(sync.streamFiles()).isEmpty();
    }

    @Test
    void anImporterWithASmallerHeapRefusesTheRow() {
        sync.both("CREATE TABLE t (id int PRIMARY KEY, v " + textType() + ")");
        source.run("INSERT INTO t VALUES (1, repeat('x', 16000000))");
        sync.export();

        run("import").failed(1, "A row of t is larger than", "No row was changed");
    }
}
