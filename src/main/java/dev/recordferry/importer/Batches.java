package dev.recordferry.importer;

import dev.recordferry.model.Batch;
import java.util.Collections;
import java.util.Iterator;

/** Batches that are read as they are asked for, once. */
public record Batches(Iterator<Batch> iterator) {
    static final Batches NONE = new Batches(Collections.emptyIterator());

    @Override
    public String toString() {
        return "batches to be read";
    }
}
