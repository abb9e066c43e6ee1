package dev.recordferry.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.recordferry.database.versions.KeyHashes;
import dev.recordferry.database.versions.KeyRanges;
import dev.recordferry.model.Batch;
import dev.recordferry.model.Column;
import dev.recordferry.model.DataType;
import dev.recordferry.model.Layout;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Row;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.storage.scratch.Scratch;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class FilteredScanTest {
    private static final DataType TEXT = DataType.of("text", DataType.Kind.TEXT);
    private static final Table TABLE = Table.of(
                    new TableName("", "t"),
                    List.of(Column.of("a", TEXT), Column.of("b", TEXT), Column.of("value", TEXT)),
                    List.of())
            .withKey(List.of("a", "b"));
    private static final RowDigests DIGESTS = new RowDigests(7);
    private static final int ROWS = 4000;

    enum Keys {
        DENSE(n -> (n - 1000) + "\t0"),
        LINES_OF_ORDERS(n -> n / 3 + "\t" + n % 3),
        TOO_THIN_FOR_BITMAPS(n -> n * 9 + "\t0"),
        ACROSS_THE_LARGEST_INTEGER(n -> (KeyShards.MAX_INTEGER - ROWS + n) + "\t0"),
        ACROSS_THE_SMALLEST_INTEGER(n -> (ROWS - KeyShards.MAX_INTEGER - n) + "\t0"),
        ENDS_OF_A_LONG(n -> (n % 2 == 0 ? Long.MIN_VALUE + n : Long.MAX_VALUE - n) + "\t0"),
        SPARSE(n -> n * 1_000_003L + "\t0"),
        OF_TENANTS(n -> n % 2 + "\t" + n),
        SOME_LONG(n -> n + "\t" + "x".repeat(n % 100)),
        A_FEW_HUGE(n -> n + "\t" + "x".repeat(n % 400 == 1 ? 400_000 : 1)),
        SOME_TEXT(n -> (n % 1500 == 1499 ? "k" : "") + n + "\t0");

        @SuppressWarnings("ImmutableEnumChecker")
        final IntFunction<String> key;

        Keys(IntFunction<String> key) {
            this.key = key;
        }
    }

    /** Whatever the keys, their order and the shards, applying what is sent gives the table, and nothing more is sent. */
    @Property(tries = 50)
    void itSendsExactlyTheDifference(@ForAll Keys keys, @ForAll long seed) {
        Random random = new Random(seed);
        KeyShards shards = new KeyShards(1 + random.nextInt(3));
        Map<String, String> table = new LinkedHashMap<>();
        List<Integer> order =
                new ArrayList<>(Stream.iterate(0, n -> n + 1).limit(ROWS).toList());
        if (random.nextInt(4) == 0) {
            Collections.shuffle(order, random);
        }
        order.forEach(n -> table.put(keys.key.apply(n), "v0"));
        Map<String, String> sent = new HashMap<>(table);
        try (Scratch scratch = new Scratch()) {
            KeyedScan first = new KeyedScan(
                    TABLE.name(),
                    new KeyedScan.Plan(true, true, true, row -> false, shards),
                    DIGESTS,
                    () -> new StateIndex(scratch, entries(List.of(), scratch).file(), 0),
                    scratch);
            first.classify(batch(table, table.keySet()));
            first.finish().lines().forEach(none -> {});
            List<StateEntryWriter.Frames> base = first.state().entries();
            List<StateEntryWriter.Frames> deltas = new ArrayList<>();
            List<Long> rows = first.state().rows();
            for (int run = 0; run < 5; run++) {
                Set<String> written = change(table, keys, random);
                ShardedIndex last = new ShardedIndex(
                        shards,
                        shard -> entries(
                                base.stream()
                                        .filter(part -> part.shard() == shard)
                                        .toList(),
                                scratch),
                        () -> entries(deltas, scratch),
                        scratch,
                        2);
                Source source = new Source(table.keySet(), keys != Keys.SOME_TEXT && random.nextInt(5) > 0, scratch);
                FilteredScan scan = new FilteredScan(
                        TABLE.name(), DIGESTS, last, random.nextBoolean() ? rows : List.of(), source, scratch);
                for (Row row : scan.classify(batch(table, written)).changed()) {
                    assertThat(sent.put(new String(row.keyLine(), UTF_8), row.get("value")))
                            .isNotEqualTo(row.get("value"));
                }
                scan.finish()
                        .lines()
                        .forEach(key ->
                                assertThat(sent.remove(new String(key, UTF_8))).isNotNull());
                assertThat(sent).isEqualTo(table);
                deltas.addAll(scan.state().entries());
                rows = scan.state().rows();
            }
        }
    }

    @Property(tries = 30)
    void aBaseOrDeltasThatAreCutShortAreRefused(
            @ForAll boolean inBase, @ForAll @IntRange(min = 1, max = 40) int lostBytes) {
        try (Scratch scratch = new Scratch()) {
            StateEntryWriter writer = new StateEntryWriter(TABLE.name(), scratch);
            StateEntryWriter.Frame frame = writer.new Frame();
            for (int n = 0; n < ROWS; n++) {
                frame.row(Keys.DENSE.key.apply(n).getBytes(UTF_8), n);
            }
            frame.write();
            ShardedIndex.Entries base = entries(writer.files(), scratch);
            ShardedIndex.Entries deltas = entries(writer.files(), scratch);
            Path damaged = (inBase ? base : deltas).file();
            byte[] whole = Scratch.io(() -> Files.readAllBytes(damaged));
            Scratch.io(() -> Files.write(damaged, Arrays.copyOf(whole, whole.length - lostBytes)));

            ShardedIndex index = new ShardedIndex(KeyShards.ONE, shard -> base, () -> deltas, scratch, 1);

            assertThatThrownBy(() -> index.shard(0)).hasMessageContaining("entries that its manifest says");
        }
    }

    @Example
    void rangesGiveNoRowCountBeforeAllWereCounted() {
        try (Scratch scratch = new Scratch();
                RangeCounts counts = RangeCounts.of(
                                new Source(Set.of("1\t0", "2\t0", "3\t0"), true, scratch), 3, scratch)
                        .orElseThrow()) {
            List<Runnable> queries = counts.queries();

            queries.get(0).run();
            assertThatThrownBy(counts::rows).isInstanceOf(IllegalStateException.class);

            queries.get(1).run();
            assertThat(counts.rows()).isEqualTo(3);
        }
    }

    /** Writes and deletes stretches of rows, at both ends too. Returns the written keys. */
    private static Set<String> change(Map<String, String> table, Keys keys, Random random) {
        Set<String> written = new LinkedHashSet<>();
        for (int i = random.nextInt(60); i > 0; i--) {
            int from = random.nextInt(10) == 0 ? 0 : random.nextInt(ROWS + 200);
            int to = from + 1 + random.nextInt(random.nextInt(8) == 0 ? 200 : 4);
            boolean delete = random.nextInt(3) == 0;
            for (int n = from; n < to; n++) {
                table.compute(keys.key.apply(n), (key, old) -> delete ? null : "v" + random.nextInt(2));
                written.add(keys.key.apply(n));
            }
        }
        written.retainAll(table.keySet());
        return written;
    }

    private static Batch batch(Map<String, String> table, Set<String> keys) {
        Layout layout = Layout.ofRows(TABLE);
        return new Batch(
                TABLE.name(),
                Operation.UPSERT,
                keys.stream()
                        .map(key -> new Row(layout, (key + "\t" + table.get(key)).getBytes(UTF_8)))
                        .toList());
    }

    private static ShardedIndex.Entries entries(List<StateEntryWriter.Frames> state, Scratch scratch) {
        Path file = scratch.newFile();
        return Scratch.io(() -> {
            try (OutputStream out = Files.newOutputStream(file)) {
                for (StateEntryWriter.Frames frames : state) {
                    try (InputStream in = new ZstdInputStreamNoFinalizer(Files.newInputStream(frames.file()))) {
                        in.transferTo(out);
                    }
                }
            }
            return new ShardedIndex.Entries(
                    file,
                    state.stream().mapToLong(StateEntryWriter.Frames::entries).sum());
        });
    }

    private record Source(Set<String> all, boolean byRanges, Scratch scratch)
            implements DeleteSearch.Source, KeyRanges, KeyHashes {
        @Override
        public long rows() {
            return all.size();
        }

        @Override
        public LineReader keys() {
            return lines(all.stream());
        }

        @Override
        public Optional<RangeCounts> ranges() {
            Optional<RangeCounts> counts = byRanges ? RangeCounts.of(this, rows(), scratch) : Optional.empty();
            counts.ifPresent(found -> found.queries().forEach(Runnable::run));
            return counts;
        }

        @Override
        public Optional<Range> bounds() {
            LongSummaryStatistics firsts = all.stream().mapToLong(Source::first).summaryStatistics();
            return Optional.of(new Range(firsts.getMin(), firsts.getMax()));
        }

        /** Two parts, which both have rows of most ranges. */
        @Override
        public List<Supplier<LineReader>> counts(boolean bitmaps) {
            return List.of(() -> counts(0, bitmaps), () -> counts(1, bitmaps));
        }

        private LineReader counts(int part, boolean bitmaps) {
            Map<Long, List<Long>> ranges = all.stream()
                    .filter(key -> (key.hashCode() & 1) == part)
                    .map(Source::first)
                    .collect(groupingBy(first -> first >> RANGE_BITS));
            return lines(ranges.entrySet().stream().map(range -> {
                long bitmap = range.getValue().stream()
                        .mapToLong(first -> 1L << (first & 63))
                        .reduce(0, (a, b) -> a | b);
                return range.getKey() + "\t" + range.getValue().size() + (bitmaps ? "\t" + bitmap : "");
            }));
        }

        @Override
        public LineReader keys(List<Range> ranges) {
            return lines(all.stream().filter(key -> {
                long first = first(key);
                return ranges.stream().anyMatch(range -> range.low() <= first && first <= range.high());
            }));
        }

        @Override
        public Optional<KeyHashes> hashes() {
            return all.size() % 4 == 0 ? Optional.empty() : Optional.of(this);
        }

        @Override
        public boolean hasLongKeys() {
            return all.size() % 2 == 0;
        }

        @Override
        public int bucketOf(byte[] key, int buckets) {
            return Arrays.hashCode(key) & (buckets - 1);
        }

        @Override
        public LineReader counts(int buckets) {
            Map<Integer, List<String>> keys =
                    all.stream().collect(groupingBy(key -> bucketOf(key.getBytes(UTF_8), buckets)));
            return lines(keys.entrySet().stream()
                    .map(bucket -> bucket.getKey() + "\t" + bucket.getValue().size()));
        }

        @Override
        public LineReader bucketsOfRows(int buckets) {
            return keys().map(key -> Integer.toString(bucketOf(key, buckets)).getBytes(UTF_8));
        }

        @Override
        public LineReader keys(BitSet wanted, int buckets) {
            return keys().filter(key -> wanted.get(bucketOf(key, buckets)));
        }

        private static long first(String key) {
            return Long.parseLong(key.substring(0, key.indexOf('\t')));
        }

        private static LineReader lines(Stream<String> texts) {
            Iterator<String> each = texts.iterator();
            return () -> each.hasNext() ? each.next().getBytes(UTF_8) : null;
        }
    }
}
