package dev.recordferry.exporter;

import dev.recordferry.model.LineReader;
import java.util.concurrent.atomic.LongAdder;

/** The size of the rows, keys and counts that a run reads from the source, as lines of text. Thread-safe. */
final class BytesRead {
    private final LongAdder bytes = new LongAdder();

    LineReader counting(LineReader lines) {
        return lines.map(line -> {
            bytes.add(line.length + 1L);
            return line;
        });
    }

    void add(long more) {
        bytes.add(more);
    }

    long sum() {
        return bytes.sum();
    }
}
