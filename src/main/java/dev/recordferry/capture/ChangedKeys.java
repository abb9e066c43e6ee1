package dev.recordferry.capture;

import dev.recordferry.database.ChangeLog;
import dev.recordferry.storage.scratch.Scratch;
import dev.recordferry.storage.scratch.Spool;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The keys that a log names for one table, some of them many times. They are not masked yet, so on disk they are encrypted. */
public final class ChangedKeys implements ChangeLog.KeySink {
    /** Fetching a row by its key costs about what scanning this many does. */
    private static final int SCANNED_FOR_ONE = 5;

    private static final int ALWAYS_FETCHED = 10_000;

    /** Keys in one part, which is fetched by one query. */
    private static final int PART_KEYS = 20_000;

    private static final int PART_BYTES = 1 << 20;

    private final Scratch scratch;
    private final long most;
    private final List<Spool> parts = new ArrayList<>();
    private long count;
    private int partBytes = PART_BYTES;
    private boolean complete = true;

    /** @param rows about how many the table has */
    public ChangedKeys(Scratch scratch, long rows) {
        this.scratch = scratch;
        this.most = ALWAYS_FETCHED + rows / SCANNED_FOR_ONE;
    }

    @Override
    public void add(byte[] key) {
        if (!complete) {
            return;
        }
        if (partBytes >= PART_BYTES || parts.get(parts.size() - 1).count() == PART_KEYS) {
            parts.add(Spool.encrypted(scratch));
            partBytes = 0;
        }
        parts.get(parts.size() - 1).add(key);
        partBytes += key.length;
        if (++count > most) {
            giveUp();
        }
    }

    @Override
    public void giveUp() {
        complete = false;
        parts.forEach(Spool::close);
        parts.clear();
    }

    /** Once all were added: the keys in parts; or nothing, if the table must be scanned or is quicker to. */
    public Optional<List<Spool>> parts() {
        return complete ? Optional.of(parts) : Optional.empty();
    }
}
