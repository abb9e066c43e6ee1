package dev.recordferry.capture;

import static java.util.stream.Collectors.toCollection;

import dev.recordferry.capture.ShardedIndex.Entries;
import dev.recordferry.model.runtime.Limits;
import dev.recordferry.storage.scratch.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Divides a table's deltas, which are stored together, among its shards. Each shard's entries keep their order. */
final class DeltaSplitter {
    private static final int MAX_HEADER = 4;

    /** It holds the longest entry. */
    private final byte[] block = new byte[MAX_HEADER + Limits.KEY_BYTES + Long.BYTES];

    private final KeyShards shards;
    private final List<Path> files;
    private final List<ByteArrayOutputStream> pending;
    private final long[] counts;

    private DeltaSplitter(KeyShards shards, Scratch scratch) {
        this.shards = shards;
        this.files = Stream.generate(scratch::newFile).limit(shards.count()).toList();
        this.pending = Stream.generate(ByteArrayOutputStream::new)
                .limit(shards.count())
                .collect(toCollection(ArrayList::new));
        this.counts = new long[shards.count()];
    }

    /** Deletes the file of the whole. */
    static List<Entries> split(Entries whole, KeyShards shards, Scratch scratch) {
        return Scratch.io(() -> new DeltaSplitter(shards, scratch).split(whole));
    }

    private List<Entries> split(Entries whole) throws IOException {
        int left = 0;
        try (InputStream in = Files.newInputStream(whole.file(), StandardOpenOption.DELETE_ON_CLOSE)) {
            int used;
            do {
                int length = left + in.readNBytes(block, left, block.length - left);
                used = 0;
                for (int end = take(used, length); end > used; end = take(used, length)) {
                    used = end;
                }
                left = length - used;
                System.arraycopy(block, used, block, 0, left);
                flush();
            } while (used > 0);
        }
        if (left > 0 || LongStream.of(counts).sum() != whole.count()) {
            throw StateIndex.invalidState(whole.count());
        }
        return IntStream.range(0, counts.length)
                .mapToObj(shard -> new Entries(files.get(shard), counts[shard]))
                .toList();
    }

    /** Passes on the entry that begins here, unless it is cut off. Returns where the next begins. */
    private int take(int start, int limit) {
        int header = 0;
        int key = start;
        do {
            if (key == limit || key - start == MAX_HEADER) {
                return start;
            }
            header |= (block[key] & 0x7f) << (7 * (key - start));
        } while (block[key++] < 0);
        int end = key + (header >>> 1) + Long.BYTES;
        if (end > limit) {
            return start;
        }
        int shard = shards.of(block, key, end - Long.BYTES);
        pending.get(shard).write(block, start, end - start);
        counts[shard]++;
        return end;
    }

    /** Buffers are not reused, since each could grow to the size of a block. */
    private void flush() throws IOException {
        for (int shard = 0; shard < counts.length; shard++) {
            Files.write(
                    files.get(shard),
                    pending.get(shard).toByteArray(),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
            pending.set(shard, new ByteArrayOutputStream());
        }
    }
}
