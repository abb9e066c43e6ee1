package dev.recordferry.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.testing.Plugin;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.SyncTest;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An Error on any thread ends the command, and commits nothing. */
public class ErrorsIT extends SyncTest {
    @BeforeEach
    void aPendingRun() {
        sync.both("CREATE TABLE t (id int PRIMARY KEY, v text)");
        source.run("INSERT INTO t " + values(4, "(%d, 'private')"));
        sync.exporter("batchSize", 1).export();
    }

    private void installFilter(String body) throws IOException {
        sync.write("own/Own.java", """
                import dev.recordferry.model.*;
                public class Own implements dev.recordferry.api.SaveFilter {
                    static Object[] kept;
                    public boolean shouldSave(Row row) { %s }
                }""".formatted(body));
        sync.write("own/META-INF/services/dev.recordferry.api.SaveFilter", "Own");
        Plugin.build(sync.folder.resolve("own"), sync.folder);
    }

    private void failsCleanly(Result result, String words) {
        assertThat(result.failed(1, words).output()).doesNotContain("private");
        assertThat(target.rows("SELECT * FROM t")).isEmpty();
    }

    private Result jar(String command) {
        return sync.start(List.of("-Xmx64m"), command).await();
    }

    @Test
    void aHeapThatStaysFull() throws IOException {
        installFilter("while (true) kept = new Object[] {kept, new byte[1000]};");

        failsCleanly(jar("import"), "Java ran out of");
    }

    @Test
    void onABackgroundThread() throws IOException {
        installFilter("""
                Thread other = new Thread(() -> { throw new AssertionError(row.get("v")); });
                other.start();
                try { other.join(); } catch (InterruptedException e) { }
                return true;""");

        failsCleanly(jar("import"), "AssertionError");
    }

    @Test
    void underASchedule() throws IOException {
        installFilter("throw new NoClassDefFoundError(\"com/acme/Missing\");");
        sync.importer("cron", "* * * * * ?");

        failsCleanly(jar("run"), "NoClassDefFoundError: com/acme/Missing");
    }

    @Test
    @Timeout(60)
    void outsideAnyBeanItFailsTheCallAndLeavesTheCallersProcessAlive() {
        String step = "- bean: {ref: \"{{name}}\", method: askFilters}";
        sync.editRoute(
                "import.yaml",
                step,
                "- split: {streaming: true, expression: {method: {beanType: " + Broken.class.getName()
                        + ", method: items}}, steps: [{removeHeader: {name: none}}]}\n                " + step);

        failsCleanly(sync.command("import"), "StackOverflowError");

        sync.editRoute("import.yaml", step, step);
        sync.ferryAndCompare();
    }

    /** Its iterator fails within Camel's splitter. */
    public static final class Broken {
        public Iterator<Integer> items() {
            return Stream.iterate(1, n -> {
                        if (n > 2) {
                            throw new StackOverflowError("private");
                        }
                        return n + 1;
                    })
                    .iterator();
        }
    }
}
