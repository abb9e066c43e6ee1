package dev.recordferry.importer.load;

import dev.recordferry.model.Batch;
import java.util.Collections;
import java.util.Iterator;

/** Batches that are read lazily, once. */
public record BatchStream(Iterator<Batch> iterator) {
    public static final BatchStream NONE = new BatchStream(Collections.emptyIterator());

    @Override
    public String toString() {
        return "batches to be read";
    }
}
