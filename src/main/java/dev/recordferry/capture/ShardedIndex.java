package dev.recordferry.capture;

import dev.recordferry.model.runtime.Parallel;
import dev.recordferry.storage.scratch.Scratch;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's previous state, of which each shard is fetched and indexed only when it is first needed. Thread-safe. */
public final class ShardedIndex implements AutoCloseable {
    /** A temporary file of decompressed state entries. */
    public record Entries(Path file, long count) {}

    private final KeyShards shards;
    private final IntFunction<Entries> base;
    private final Supplier<Entries> deltas;
    private final Scratch scratch;
    private final int jobs;
    private final List<Shard> all;
    private final List<Entries> deltasByShard = new ArrayList<>();

    private final class Shard {
        private volatile @Nullable KeyIndex index;

        synchronized KeyIndex index(int number) {
            if (index == null) {
                index = load(number);
            }
            return index;
        }

        synchronized void close() {
            if (index != null) {
                index.close();
            }
        }
    }

    /** @param deltas those of all shards together */
    public ShardedIndex(
            KeyShards shards, IntFunction<Entries> base, Supplier<Entries> deltas, Scratch scratch, int jobs) {
        this.shards = shards;
        this.base = base;
        this.deltas = deltas;
        this.scratch = scratch;
        this.jobs = jobs;
        this.all = IntStream.range(0, shards.count()).mapToObj(i -> new Shard()).toList();
    }

    KeyShards shards() {
        return shards;
    }

    KeyIndex shard(int number) {
        KeyIndex loaded = all.get(number).index;
        return loaded != null ? loaded : all.get(number).index(number);
    }

    boolean isLoaded(int number) {
        return all.get(number).index != null;
    }

    /** Works on these shards in parallel. */
    void forEach(IntStream numbers, IntConsumer work) {
        Parallel.forEach(numbers.boxed().toList(), jobs, work::accept);
    }

    @Override
    public void close() {
        all.forEach(Shard::close);
    }

    private KeyIndex load(int number) {
        Entries older = base.apply(number);
        Entries newer = deltasOf(number);
        Optional<RangeIndex> sparse = RangeIndex.of(scratch, older.file(), older.count());
        if (sparse.isPresent()) {
            return new LayeredIndex(sparse.get(), new StateIndex(scratch, newer.file(), newer.count()));
        }
        Scratch.io(() -> {
            try (OutputStream out = Files.newOutputStream(older.file(), StandardOpenOption.APPEND)) {
                return Files.copy(newer.file(), out);
            }
        });
        return new StateIndex(scratch, older.file(), older.count() + newer.count());
    }

    private synchronized Entries deltasOf(int number) {
        if (deltasByShard.isEmpty()) {
            deltasByShard.addAll(
                    shards.count() == 1 ? List.of(deltas.get()) : DeltaSplitter.split(deltas.get(), shards, scratch));
        }
        return deltasByShard.get(number);
    }
}
