package dev.recordferry.database.mongodb;

import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Filters;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.TempSpace;
import dev.recordferry.database.Violation;
import dev.recordferry.database.ViolationsException;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Operation;
import dev.recordferry.model.Table;
import dev.recordferry.model.TableName;
import dev.recordferry.model.runtime.Report;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/** Sets documents aside on disk, so that none is written before every file has been read and found sound. */
final class MongoWriter implements RowWriter, AutoCloseable {
    private final Connections link;
    private final ImporterLock lease;
    private final TempSpace space;
    private final Map<TableName, StagingTable> stages = new ConcurrentHashMap<>();
    private final AtomicBoolean wrote = new AtomicBoolean();
    private boolean dryRun;

    MongoWriter(Connections link, ImporterLock lease, TempSpace space) {
        this.space = space;
        this.link = link;
        this.lease = lease;
    }

    void configure(boolean onlyCount) {
        dryRun = onlyCount;
    }

    boolean wrote() {
        return wrote.get();
    }

    @Override
    public void stage(TableMapping destination, Operation operation, List<byte[]> lines) {
        stages.computeIfAbsent(
                        destination.target().name(), name -> link.ask(() -> new StagingTable(link, destination, space)))
                .add(operation, lines);
    }

    @Override
    public void stageClearing(TableMapping destination) {
        throw new IllegalArgumentException("A collection always has a key");
    }

    @Override
    public Map<TableName, Counts> apply(boolean sourceWins, Report report) {
        Map<TableName, Counts> counts = new HashMap<>();
        stages.values().forEach(StagingTable::seal);
        requireNoBlockers();
        if (dryRun) {
            report.line("A dry run counts documents. It does not try them against unique indexes and validators.");
        }
        new TreeMap<>(stages).forEach((name, stage) -> {
            ApplyStatements writes = new ApplyStatements(link, lease, name, dryRun, () -> wrote.set(true));
            counts.put(name, link.ask(() -> new ChangeApplier(stage, writes, sourceWins, space).run(report)));
        });
        requireNoBlockers();
        forget();
        return counts;
    }

    private void requireNoBlockers() {
        List<Violation> blockers = new TreeMap<>(stages)
                .values().stream().flatMap(StagingTable::blockers).toList();
        if (!blockers.isEmpty()) {
            throw new ViolationsException(blockers, null);
        }
    }

    @Override
    public boolean hasRows(Table target) {
        return link.ask(() -> link.collection(target.name())
                        .find()
                        .projection(Queries.ONLY_ID)
                        .first()
                != null);
    }

    @Override
    public LineReader keys(TableMapping destination) {
        TableName name = destination.target().name();
        MongoCursor<RawBsonDocument> cursor = link.ask(() -> link.collection(name)
                .find(
                        destination.keep() == null
                                ? Queries.ALL
                                : Filters.nor(Queries.of(link, name, destination.keep())))
                .hint(Queries.NATURAL_ORDER)
                .projection(Queries.ONLY_ID)
                .batchSize(10_000)
                .cursor());
        return LineReader.of(
                () -> link.ask(cursor::hasNext) ? Queries.keyLine(Queries.id(cursor.next())) : null, cursor::close);
    }

    @Override
    public List<Optional<byte[]>> current(TableMapping destination, List<byte[]> keys) {
        List<BsonValue> ids = keys.stream().map(Queries::id).toList();
        Map<String, byte[]> found = new HashMap<>();
        link.run(() -> link.collection(destination.target().name())
                .find(Queries.withIds(ids))
                .forEach(document -> found.put(Documents.key(Queries.id(document)), Documents.line(document))));
        return ids.stream()
                .map(id -> Optional.ofNullable(found.get(Documents.key(id))))
                .toList();
    }

    void forget() {
        stages.values().forEach(StagingTable::close);
        stages.clear();
    }

    @Override
    public void close() {
        space.close();
    }
}
