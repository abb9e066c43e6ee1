package dev.recordferry.property;

import static org.assertj.core.api.Assertions.assertThat;

import dev.recordferry.database.jdbc.Sql;
import dev.recordferry.testing.Result;
import dev.recordferry.testing.Seed;
import dev.recordferry.testing.SyncTest;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever the schema and its history, an import that follows an export leaves the target equal to the source.
 *
 * <p>{@code -Drecordferry.seeds=N} tries more histories, from {@code -Drecordferry.seed=N} on. A failure prints its
 * history as SQL.
 */
abstract class AnySchemaContract extends SyncTest {
    private static final int EXPORTS = 6;

    protected abstract Dialect dialect();

    static LongStream seeds() {
        return LongStream.iterate(Seed.VALUE, seed -> seed + 1).limit(Long.getLong("recordferry.seeds", 4));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void intoAnEmptyTarget(long seed) {
        try (Sql from = source.open()) {
            check(seed, new Script(dialect(), seed, from, null));
        }
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void intoATargetWithItsOwnCopyOfTheSchema(long seed) {
        try (Sql from = source.open();
                Sql to = target.open()) {
            check(seed, new Script(dialect(), ~seed, from, to));
        }
    }

    private void check(long seed, Script script) {
        try {
            play(script);
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError(
                    "Seed " + seed + ": " + failure.getMessage() + "\nThe history:\n" + script, failure);
        }
    }

    private void play(Script script) {
        Migrations schema = new Migrations(script);
        RowChanges rows = new RowChanges(script, schema.tables());
        schema.tables().forEach(table -> IntStream.range(0, 6).forEach(i -> rows.insert(table)));
        for (int round = 1; round <= EXPORTS; round++) {
            for (int left = script.below(40); left > 0; left--) {
                if (script.oneIn(15)) {
                    schema.migrate();
                } else {
                    rows.change(script.pick(schema.tables()));
                }
            }
            export(script);
            if (round == EXPORTS || !script.oneIn(3)) {
                importAndCompare(script);
            }
        }
        assertThat(script.rowsChanged()).isPositive();
    }

    private void export(Script script) {
        int batchSize = script.pick(List.of(2, 1000));
        String[] flags = script.oneIn(5) ? new String[] {"--full"} : new String[0];
        script.note("export " + String.join(" ", flags) + " with batchSize " + batchSize);
        sync.exporter("batchSize", batchSize).export(flags);
    }

    private void importAndCompare(Script script) {
        Integer batchSize = script.oneIn(3) ? Integer.valueOf(1 + script.below(4)) : null;
        script.note("import with batchSize " + batchSize);
        Result imported = sync.importer("batchSize", batchSize).importRuns();
        assertThat(imported.output()).doesNotContain("Cannot");
        sync.assertSame();
        sync.command("verify").succeeded();
    }
}
