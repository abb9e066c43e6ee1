package dev.recordferry.database.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.mongodb.ErrorCategory;
import com.mongodb.bulk.BulkWriteError;
import dev.recordferry.database.RowWriter;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.TempSpace;
import dev.recordferry.database.TempSpace.KeySet;
import dev.recordferry.database.TempSpace.Pile;
import dev.recordferry.database.Violation;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.LineReader;
import dev.recordferry.model.Table;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.Report;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/**
 * Brings one collection to what is staged for it: deletes, then upserts, then those upserts that a unique value held up.
 * Any part of that may be done again.
 */
final class ChangeApplier {
    private static final int BATCH_DOCUMENTS = 1000;
    private static final int BATCH_BYTES = 2 << 20;
    private static final int INVALID = 121;

    private final StagingTable stage;
    private final ApplyStatements writes;
    private final boolean sourceWins;
    private final TempSpace space;
    private final Pile contested;
    private long inserted;
    private long updated;
    private long deleted;
    private long kept;
    private long displaced;

    ChangeApplier(StagingTable stage, ApplyStatements writes, boolean sourceWins, TempSpace space) {
        this.stage = stage;
        this.writes = writes;
        this.sourceWins = sourceWins;
        this.space = space;
        this.contested = space.pile();
    }

    RowWriter.Counts run(Report report) {
        Table target = stage.destination().target();
        boolean capped = !writes.dryRun() && CollectionInfo.options(target).containsKey("capped");
        long before = capped ? stage.collection().countDocuments() : 0;
        inBatches(stage.deletes(), this::delete);
        inBatches(stage.upserts(), this::upsert);
        if (contested.count() > 0) {
            settle();
        }
        contested.close();
        long evicted = capped
                ? before + inserted - deleted - displaced - stage.collection().countDocuments()
                : 0;
        if (evicted > 0 && stage.blockers().findAny().isEmpty()) {
            report.line("The cap of " + target.name() + " removed " + Wording.count(evicted, "document") + ".");
        }
        return new RowWriter.Counts(inserted, updated, deleted, kept, 0, displaced, 0);
    }

    private static void inBatches(Pile pile, Consumer<List<RawBsonDocument>> each) {
        try (LineReader documents = pile.read()) {
            while (true) {
                List<RawBsonDocument> batch = new ArrayList<>();
                long bytes = 0;
                while (batch.size() < BATCH_DOCUMENTS && bytes < BATCH_BYTES) {
                    byte[] bson = documents.next();
                    if (bson == null) {
                        break;
                    }
                    batch.add(new RawBsonDocument(bson));
                    bytes += bson.length;
                }
                if (batch.isEmpty()) {
                    return;
                }
                each.accept(batch);
            }
        }
    }

    /** Only a document whose {@code _id} is spelled like the key: to the server, 1 and 1.0 are the same. */
    private void delete(List<RawBsonDocument> batch) {
        List<BsonValue> ids = batch.stream().map(Queries::id).toList();
        Set<String> named = batch.stream().map(StagingTable::key).collect(toSet());
        Set<String> guarded = stage.kept(ids);
        List<BsonValue> going = new ArrayList<>();
        stage.collection()
                .find(Queries.withIds(ids))
                .projection(Queries.ONLY_ID)
                .forEach(found -> {
                    String key = StagingTable.key(found);
                    if (named.contains(key) && guarded.contains(key)) {
                        kept++;
                    } else if (named.contains(key)) {
                        going.add(Queries.id(found));
                    }
                });
        writes.delete(going);
        deleted += going.size();
    }

    private void upsert(List<RawBsonDocument> batch) {
        List<BsonValue> ids = batch.stream().map(Queries::id).toList();
        Map<String, RawBsonDocument> absent = new LinkedHashMap<>();
        batch.forEach(document -> absent.put(StagingTable.key(document), document));
        Set<String> guarded = stage.kept(ids);
        List<RawBsonDocument> changed = new ArrayList<>();
        AtomicBoolean twins = new AtomicBoolean();
        stage.collection()
                .find(Queries.withIds(ids))
                .batchSize(BATCH_DOCUMENTS + 1)
                .forEach(found -> {
                    String key = StagingTable.key(found);
                    RawBsonDocument document = absent.remove(key);
                    if (document == null) {
                        twins.set(true);
                    } else if (guarded.contains(key)) {
                        kept++;
                    } else if (!document.getByteBuffer()
                            .asNIO()
                            .equals(found.getByteBuffer().asNIO())) {
                        changed.add(document);
                    }
                });
        if (twins.get()) {
            absent.values().removeIf(document -> hasTwin(document, guarded, changed));
        }
        updated += changed.size();
        inserted += absent.size();
        writes.upsert(changed, false).forEach(error -> refused(changed.get(error.getIndex()), error));
        List<RawBsonDocument> added = List.copyOf(absent.values());
        writes.insert(added).forEach(error -> refused(added.get(error.getIndex()), error));
    }

    /** Deals with a document whose {@code _id} the target has in another spelling, which no update can change. */
    private boolean hasTwin(RawBsonDocument document, Set<String> guarded, List<RawBsonDocument> changed) {
        RawBsonDocument twin = stage.collection()
                .find(Queries.withId(Queries.id(document)))
                .projection(Queries.ONLY_ID)
                .first();
        if (twin == null) {
            return false;
        }
        if (guarded.contains(StagingTable.key(twin))) {
            kept++;
        } else if (stage.upserts(StagingTable.key(twin))) {
            stage.block(Violation.Kind.DUPLICATE, "_id", StagingTable.key(document));
        } else {
            writes.delete(List.of(Queries.id(twin)));
            changed.add(document);
        }
        return true;
    }

    private void refused(RawBsonDocument document, BulkWriteError first) {
        unlessOnlyInvalid(document, first).ifPresent(error -> {
            if (error.getCategory() == ErrorCategory.DUPLICATE_KEY) {
                contested.add(StagingTable.bytes(document));
            } else {
                block(document, error);
            }
        });
    }

    /** The source has documents that are older than its validator. A validator of the target's own is obeyed. */
    private Optional<BulkWriteError> unlessOnlyInvalid(RawBsonDocument document, BulkWriteError error) {
        TableMapping destination = stage.destination();
        return error.getCode() == INVALID
                        && Objects.equals(
                                CollectionInfo.options(destination.source()).get("validator"),
                                CollectionInfo.options(destination.target()).get("validator"))
                ? writes.upsert(List.of(document), true).stream().findFirst()
                : Optional.of(error);
    }

    private void block(RawBsonDocument document, BulkWriteError error) {
        if (error.getCode() == INVALID) {
            stage.block(Violation.Kind.CHECK, "validator", StagingTable.key(document));
        } else {
            stage.block(
                    Violation.Kind.OTHER,
                    "the server's error " + error.getCode() + ", "
                            + StringUtils.abbreviate(StringUtils.substringBefore(error.getMessage(), "{"), 200)
                                    .strip(),
                    StagingTable.key(document));
        }
    }

    /** A value that is still held by a document whose own turn is to come is freed by deleting that one, which then comes back. */
    private void settle() {
        try (KeySet waiting = space.keySet(contested.count());
                KeySet done = space.keySet(contested.count())) {
            contested
                    .read()
                    .forEach(bson -> waiting.add(
                            StagingTable.key(new RawBsonDocument(bson)).getBytes(UTF_8)));
            Predicate<String> toCome =
                    key -> waiting.contains(key.getBytes(UTF_8)) && !done.contains(key.getBytes(UTF_8));
            contested.read().forEach(bson -> {
                RawBsonDocument document = new RawBsonDocument(bson);
                done.add(StagingTable.key(document).getBytes(UTF_8));
                Optional<BulkWriteError> error = write(document);
                while (error.isPresent() && makeWay(document, error.get(), toCome)) {
                    error = write(document);
                }
            });
        }
    }

    private Optional<BulkWriteError> write(RawBsonDocument document) {
        return writes.upsert(List.of(document), false).stream()
                .findFirst()
                .flatMap(error -> unlessOnlyInvalid(document, error));
    }

    /** Returns false, having noted a blocker, if nothing may be removed. */
    private boolean makeWay(RawBsonDocument document, BulkWriteError error, Predicate<String> toCome) {
        Optional<UniqueIndex> index =
                UniqueIndex.namedIn(error, stage.destination().target());
        if (index.isEmpty()) {
            block(document, error);
            return false;
        }
        List<BsonValue> holders = index.get().holders(stage.collection(), document);
        List<BsonValue> returning =
                holders.stream().filter(id -> toCome.test(Documents.key(id))).toList();
        if (!returning.isEmpty()) {
            writes.delete(returning);
            return true;
        }
        boolean theSources = holders.stream().map(Documents::key).anyMatch(stage::upserts);
        boolean guarded = !stage.kept(holders).isEmpty();
        if (sourceWins && !theSources && !guarded && index.get().surely(holders)) {
            writes.delete(holders);
            displaced += holders.size();
            return true;
        }
        stage.block(
                theSources && !guarded ? Violation.Kind.DUPLICATE : Violation.Kind.UNIQUE,
                index.get().name(),
                StagingTable.key(document));
        return false;
    }
}
