package dev.recordferry.capture;

import dev.recordferry.model.Batch;
import dev.recordferry.model.LineReader;
import org.jspecify.annotations.Nullable;

/** Passes deleted keys through, and writes a tombstone for each into the state. */
final class Tombstones implements LineReader {
    private final LineReader keys;
    private final StateEntryWriter entries;
    private StateEntryWriter.Frame frame;
    private int bytes;

    Tombstones(LineReader keys, StateEntryWriter entries) {
        this.keys = keys;
        this.entries = entries;
        this.frame = entries.new Frame();
    }

    @Override
    public byte @Nullable [] next() {
        byte[] key = keys.next();
        if (key != null) {
            frame.deleted(key);
            bytes += key.length + 9;
        }
        if (key == null || bytes > Batch.BYTES) {
            frame.write();
            frame = entries.new Frame();
            bytes = 0;
        }
        return key;
    }

    @Override
    public void close() {
        keys.close();
    }
}
