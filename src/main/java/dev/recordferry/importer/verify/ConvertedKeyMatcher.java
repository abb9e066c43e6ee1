package dev.recordferry.importer.verify;

import dev.recordferry.capture.StateIndex;
import dev.recordferry.database.convert.RowConverter;
import dev.recordferry.model.Row;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.Scratch;

/** Matches the exporter's keys with those that another engine returns in another format, such as 1.5 for 1.50. */
final class ConvertedKeyMatcher {
    private final RowConverter converter;
    private final DigestSet expected;
    private final DigestSet found;

    /** Where keys keep their format, it matches none. */
    ConvertedKeyMatcher(RowConverter converter, StateIndex index, long count, Scratch scratch) {
        boolean needed = converter.normalizesKeys();
        this.converter = converter;
        this.expected = new DigestSet(scratch, needed ? count : 0);
        this.found = new DigestSet(scratch, needed ? count : 0);
        if (needed) {
            index.forEachKey(key -> expected.add(converter.normalizeKey(key)));
        }
    }

    /** Returns whether the state has this row's key. */
    boolean match(Row row) {
        byte[] key = converter.normalizeKey(row.keyLine());
        boolean known = expected.contains(key);
        if (known) {
            found.add(key);
        }
        return known;
    }

    boolean matched(byte[] key) {
        return found.contains(converter.normalizeKey(key));
    }
}
