package dev.recordferry.database.sample;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.recordferry.database.Sampler;
import dev.recordferry.database.Snapshot;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Table;
import dev.recordferry.model.catalog.TableListing;
import dev.recordferry.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What masks may ask of any source: samples, look-ups, and which conditions a row meets. */
abstract class SamplerContract {
    static final int LARGE = Sampler.SMALL_TABLE + 4000;

    TestDatabase source;
    Duration timeLimit = Duration.ofMinutes(1);
    private Snapshot snapshot;
    private Sampler sampler;

    abstract TestDatabase source(Path folder);

    /** Makes {@code t}, whose key counts from 1, as does its field {@code n}; its {@code name} is {@code secret} and that. */
    abstract void fill(int rows);

    /** One condition in the engine's language. */
    abstract String either(String sql, String queryDocument);

    @BeforeEach
    final void create(@TempDir Path folder) {
        source = source(folder);
    }

    @AfterEach
    final void drop() {
        closeSnapshot();
        source.close();
    }

    @Test
    void aSmallTableIsReadWhole() {
        fill(300);

        assertThat(numbers(sampler().sample(table(), null)))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 300).boxed().toList());
        assertThat(sampler().estimatedRows(table(), null)).isEqualTo(300);
    }

    @ParameterizedTest
    @ValueSource(ints = {5000, LARGE})
    void aSampleComesFromAllOverATableAndIsTheSameNextTime(int rows) {
        fill(rows);
        String even = either("MOD(t.n, 2) = 0 -- even?", "{n: {$mod: [2, 0]}}");

        List<Integer> sample = numbers(sampler().sample(table(), null));
        closeSnapshot();

        assertSpread(sample, rows);
        assertThat(sample).contains(rows);
        assertThat(numbers(sampler().sample(table(), null))).isEqualTo(sample);
        assertThat(sampler().estimatedRows(table(), null)).isBetween(rows / 4L, rows * 4L);
        List<Integer> some = numbers(sampler().sample(table(), even));
        assertSpread(some, rows);
        assertThat(some).allMatch(n -> n % 2 == 0);
        assertThat(numbers(sampler().sample(table(), either("n = 4321", "{n: 4321}"))))
                .containsExactly(4321);
    }

    @Test
    void keysAreLookedUpAmongTheExportedRows() {
        fill(50);

        assertThat(sampler()
                        .existingValues(
                                table(),
                                either("n <> 9", "{n: {$ne: 9}}"),
                                table().key().get(0),
                                List.of("7", "9", "51", "8x", "it's \\ ?", "99999999999999999999999", "")))
                .containsExactly("7");
    }

    @Test
    void eachRowSaysWhichConditionsItMeets() {
        fill(2500);
        List<String> conditions = List.of(
                either("t.n <= 2 -- the first?", "{n: {$lte: 2}}"),
                either("n IN (SELECT MAX(n) FROM t) OR name = '?{x}'", "{n: 2500}"),
                either("NULLIF(n, 1) < 4", "{n: {$in: [2, 3]}}"));
        Table keys = table().withColumns(table().keyColumns());

        List<String> lines = read(keys, either("n <> 3", "{n: {$ne: 3}}"), conditions);

        assertThat(lines)
                .hasSize(2499)
                .filteredOn(line -> !line.endsWith("|000"))
                .containsExactlyInAnyOrder("1|100", "2|101", "2500|010");
    }

    @Test
    void aConditionThatFailsOnAValueDoesNotQuoteIt() {
        fill(3);
        String failing = either(failsOnName(), "{$expr: {$toInt: '$name'}}");

        assertThatThrownBy(() -> read(table(), null, List.of(failing))).satisfies(SamplerContract::quotesNoValue);
        closeSnapshot();
        assertThatThrownBy(() -> sampler().sample(table(), failing)).satisfies(SamplerContract::quotesNoValue);
    }

    @Test
    void aQueryThatOutlastsTheTimeLimitLeavesTheSnapshotUsable() {
        fill(1500);
        timeLimit = Duration.ofMillis(200);
        String slow = either(
                "(SELECT COUNT(*) FROM t a, t b, t c WHERE a.n + b.n + c.n > t.n) < 0",
                "{$expr: {$lt: [{$sum: {$range: [0, {$add: ['$n', 100000]}]}}, 0]}}");

        assertThat(sampler().sample(table(), slow)).isEmpty();
        assertThat(read(table(), null, List.of())).hasSize(1500);
    }

    String failsOnName() {
        return "CAST(name AS integer) > 0";
    }

    private static void quotesNoValue(Throwable failure) {
        assertThat(failure).isInstanceOf(FerryException.class);
        assertThat(ExceptionUtils.getStackTrace(failure)).doesNotContain("secret");
    }

    static void assertSpread(List<Integer> sample, int rows) {
        assertThat(sample).doesNotHaveDuplicates().hasSizeBetween(Sampler.ROWS / 2, Sampler.ROWS + 200);
        assertThat(sample.stream().map(n -> (n - 1) * 8L / rows).collect(toSet()))
                .hasSize(8);
    }

    static List<Integer> numbers(List<byte[]> rows) {
        return rows.stream()
                .map(row ->
                        Integer.valueOf(String.join("|", Lines.split(row)).replaceFirst("(?s).*secret(\\d+).*", "$1")))
                .toList();
    }

    List<String> read(Table table, String where, List<String> conditions) {
        List<String> lines = new ArrayList<>();
        snapshot()
                .slices(table, where, conditions)
                .forEach(slice -> slice.rows().get().forEach(row -> lines.add(String.join("|", Lines.split(row)))));
        return lines;
    }

    Table table() {
        return snapshot().catalog().tables().get(0);
    }

    Sampler sampler() {
        if (sampler == null) {
            sampler = snapshot().sampler(timeLimit);
        }
        return sampler;
    }

    private Snapshot snapshot() {
        if (snapshot == null) {
            snapshot = source.asProductDatabase("source")
                    .snapshot(all -> all.stream().map(TableListing::name).collect(toSet()));
        }
        return snapshot;
    }

    void closeSnapshot() {
        if (snapshot != null) {
            snapshot.close();
            snapshot = null;
            sampler = null;
        }
    }
}
