package dev.recordferry.capture;

import dev.recordferry.database.TempSpace;
import dev.recordferry.model.LineReader;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;

/** Lends an engine a temporary folder. */
public final class ScratchSpace implements TempSpace {
    private final Scratch scratch = new Scratch();

    @Override
    public Pile pile() {
        Spool spool = new Spool(scratch);
        return new Pile() {
            @Override
            public void add(byte[] bytes) {
                spool.add(bytes);
            }

            @Override
            public long count() {
                return spool.count();
            }

            @Override
            public LineReader read() {
                return spool.read();
            }

            @Override
            public void close() {
                spool.close();
            }
        };
    }

    @Override
    public KeySet keySet(long expected) {
        DigestSet digests = new DigestSet(scratch, expected);
        return new KeySet() {
            @Override
            public boolean add(byte[] key) {
                return digests.add(key);
            }

            @Override
            public boolean contains(byte[] key) {
                return digests.contains(key);
            }

            @Override
            public void close() {
                digests.close();
            }
        };
    }

    @Override
    public void close() {
        scratch.close();
    }
}
