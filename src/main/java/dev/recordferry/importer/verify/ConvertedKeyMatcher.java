package dev.recordferry.importer.verify;

import dev.recordferry.capture.StateIndex;
import dev.recordferry.database.convert.RowConverter;
import dev.recordferry.model.Row;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Scratch;

/** Ticks off the keys of a state that a target of another engine gives back in another spelling, such as 1.5 for 1.50. */
final class ConvertedKeyMatcher {
    private final RowConverter respelling;
    private final DigestSet expected;
    private final DigestSet found;

    private ConvertedKeyMatcher(RowConverter respelling, long count, Scratch scratch) {
        this.respelling = respelling;
        this.expected = new DigestSet(scratch, count);
        this.found = new DigestSet(scratch, count);
    }

    /** Before any row is ticked off in the index. Where keys keep their spelling, it matches none. */
    static ConvertedKeyMatcher of(RowConverter respelling, StateIndex index, long count, Scratch scratch) {
        boolean needed = respelling.losesSpellingOfKeys();
        ConvertedKeyMatcher keys = new ConvertedKeyMatcher(respelling, needed ? count : 0, scratch);
        if (needed) {
            index.remaining().forEach(key -> keys.expected.add(respelling.comparable(key)));
        }
        return keys;
    }

    /** Returns whether the state has this row's key. */
    boolean tickOff(Row row) {
        byte[] key = respelling.comparable(row.keyLine());
        boolean known = expected.contains(key);
        if (known) {
            found.add(key);
        }
        return known;
    }

    boolean tickedOff(byte[] key) {
        return found.contains(respelling.comparable(key));
    }
}
