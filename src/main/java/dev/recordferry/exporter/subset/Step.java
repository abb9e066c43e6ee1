package dev.recordferry.exporter.subset;

import dev.recordferry.config.subset.Edge;
import dev.recordferry.config.subset.SubsetCounts;
import dev.recordferry.model.Column;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.storage.scratch.DigestSet;
import dev.recordferry.storage.scratch.LineIndex;
import dev.recordferry.storage.scratch.Spool;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One direction of an edge: down, to choose the children of some rows, or up, to find the parents that they need. It
 * collects the values that are wanted at its far end, each once, until they are looked for together.
 */
final class Step implements AutoCloseable {
    private static final int BYTES_IN_HEAP = 8 * 1024;

    private final Source source;
    private final Edge edge;
    private final boolean down;
    private final KeyEquality equality;
    private final TableRows target;
    private final Function<byte[], byte @Nullable []> nearValue;
    private final Function<byte[], byte @Nullable []> farValue;
    private final Locator locator;
    private final boolean canProbe;
    private final boolean uniqueParent;
    private final boolean leadsToKey;
    private final DigestSet wanted;

    /** A chain adds one value at a time, and must not cost a file for each. */
    private List<byte[]> pending = new ArrayList<>();

    private int pendingBytes;
    private @Nullable Spool spilled;
    private @Nullable LineIndex index;
    private long brought;

    Step(Source source, Edge edge, KeyEquality equality, boolean down, TableRows child, TableRows parent) {
        this.source = source;
        this.edge = edge;
        this.down = down;
        this.equality = equality;
        this.target = down ? child : parent;
        String condition = Links.conditionOf(source, edge);
        var ofChild = child.links().valueOf(edge.columns(), condition);
        var ofParent = parent.links().valueOf(edge.referenced(), null);
        nearValue = down ? ofParent : ofChild;
        farValue = down ? ofChild : ofParent;
        List<Column> columns = source.columns(target.name(), down ? edge.columns() : edge.referenced());
        locator = target.newLocator(columns, down ? condition : null, farValue);
        canProbe = equality.canProbe(down) && source.lookup().isIndexed(target.name(), columns, locator.condition());
        Table referenced = parent.links().table();
        uniqueParent = equality.byText()
                && referenced.constraints().stream()
                        .anyMatch(key -> key.unique()
                                && key.plain()
                                && !key.withoutOverlaps()
                                && edge.referenced().containsAll(key.columns()));
        leadsToKey = !down
                && uniqueParent
                && parent.links().keyed()
                && edge.referenced().equals(referenced.key());
        wanted = new DigestSet(source.scratch(), 0);
    }

    Edge edge() {
        return edge;
    }

    boolean down() {
        return down;
    }

    TableRows target() {
        return target;
    }

    Locator locator() {
        return locator;
    }

    boolean canProbe() {
        return canProbe;
    }

    /** Whether it would only lead back to the row from which the other step came. */
    @SuppressWarnings("ReferenceEquality")
    boolean reverses(@Nullable Step other) {
        return other != null && other.edge == edge && other.down && !down && uniqueParent;
    }

    /** Asks for the rows that this row of the near end leads to. Returns whether there is something new to look for. */
    boolean follow(byte[] line) {
        byte[] value = equality.normalize(nearValue.apply(line));
        if (value == null || (leadsToKey && target.contains(value)) || !wanted.add(value)) {
            return false;
        }
        if (pendingBytes < BYTES_IN_HEAP) {
            pending.add(value);
            pendingBytes += value.length + 16;
        } else {
            spilled = spilled == null ? Spool.encrypted(source.scratch()) : spilled;
            spilled.add(value);
        }
        return true;
    }

    long pendingCount() {
        return pending.size() + (spilled == null ? 0 : spilled.count());
    }

    /** The values that have not been looked for. Those that are asked for from now on are pending anew. */
    LineReader takePending() {
        Iterator<byte[]> first = pending.iterator();
        LineReader inHeap = () -> first.hasNext() ? first.next() : null;
        Spool rest = spilled;
        pending = new ArrayList<>();
        pendingBytes = 0;
        spilled = null;
        return rest == null
                ? inHeap
                : LineReader.concat(List.of(() -> inHeap, rest::read)).thenRun(rest::close);
    }

    /** Must precede {@link #wants} and {@link #findOnDisk}, while no reader is open. */
    void prepareScan() {
        equality.loadSpellings();
    }

    /** Whether this row of the far end was ever asked for. */
    boolean wants(byte[] line) {
        byte[] value = equality.normalize(farValue.apply(line));
        if (value == null) {
            return false;
        }
        boolean[] found = {false};
        equality.forEachEqual(value, !down, equal -> found[0] |= wanted.contains(equal));
        return found[0];
    }

    /** Keeps a row of the far end for {@link #findOnDisk}. */
    void store(byte[] line) {
        byte[] value = equality.normalize(farValue.apply(line));
        if (value != null) {
            index = index == null ? new LineIndex(source.scratch()) : index;
            index.add(value, line);
        }
    }

    void findOnDisk(byte[] value, Consumer<byte[]> each) {
        LineIndex stored = index;
        if (stored != null) {
            equality.forEachEqual(value, down, equal -> stored.forEach(equal, each));
        }
    }

    void countRow() {
        brought++;
    }

    SubsetCounts.Brought brought() {
        return new SubsetCounts.Brought(edge, !down, brought);
    }

    @Override
    public void close() {
        wanted.close();
        if (index != null) {
            index.close();
        }
    }
}
