package dev.recordferry.database.mongodb;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.MongoException;
import com.mongodb.MongoServerException;
import com.mongodb.bulk.BulkWriteError;
import com.mongodb.client.model.BulkWriteOptions;
import com.mongodb.client.model.DeleteManyModel;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.UpdateOneModel;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.WriteModel;
import dev.recordferry.model.FerryException;
import dev.recordferry.model.TableName;
import dev.recordferry.model.Wording;
import dev.recordferry.model.runtime.CrashPoint;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.bson.AbstractBsonReader;
import org.bson.BsonBinaryReader;
import org.bson.BsonReader;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.RawBsonDocument;

/**
 * The writes to one collection, each under the lease's guard. None is a plain insert or replacement: those cannot carry the
 * guard, put the current time in place of an empty timestamp, and refuse some names that begin with {@code $}.
 */
final class ApplyStatements {
    private static final int LATE_TRIES = 5;
    private static final int MERGED_BYTES = 1 << 20;

    private final Connections link;
    private final ImporterLock lease;
    private final TableName name;
    private final boolean dryRun;
    private final Runnable writing;

    /** @param writing is told before anything is sent */
    ApplyStatements(Connections link, ImporterLock lease, TableName name, boolean dryRun, Runnable writing) {
        this.link = link;
        this.lease = lease;
        this.name = name;
        this.dryRun = dryRun;
        this.writing = writing;
    }

    boolean dryRun() {
        return dryRun;
    }

    void delete(List<BsonValue> ids) {
        if (ids.isEmpty()) {
            return;
        }
        List<BulkWriteError> errors = send(
                () -> List.of(
                        new DeleteManyModel<>(Filters.and(Queries.withIds(ids), Filters.expr(lease.guard(true))))),
                false);
        if (!errors.isEmpty()) {
            throw new FerryException("Cannot delete from " + name + " in " + link.describe() + ": "
                    + errors.get(0).getMessage());
        }
    }

    /** Gives the errors of those that the server refused, each with its document's index. */
    List<BulkWriteError> upsert(List<RawBsonDocument> documents, boolean unvalidated) {
        return send(
                () -> documents.stream()
                        .<WriteModel<RawBsonDocument>>map(document -> new UpdateOneModel<>(
                                Queries.withId(Queries.id(document)),
                                List.of(raw(new Document("$replaceWith", lease.guard(expression(document))))),
                                new UpdateOptions().upsert(true)))
                        .toList(),
                unvalidated);
    }

    /** At the top of a literal, the server would take a field such as {@code $textScore} for its own notes. */
    private static Document expression(RawBsonDocument document) {
        if (!anyField(document, field -> field.getCurrentName().startsWith("$"))) {
            return new Document("$literal", document);
        }
        return new Document(
                "$arrayToObject",
                new Document(
                        "$literal",
                        document.entrySet().stream()
                                .map(field -> List.of(field.getKey(), field.getValue()))
                                .toList()));
    }

    /** As {@link #upsert}, and several times as fast, for documents that the collection lacks. */
    List<BulkWriteError> insert(List<RawBsonDocument> documents) {
        if (dryRun || documents.size() < 2 || !documents.stream().allMatch(ApplyStatements::ordinary)) {
            return upsert(documents, false);
        }
        writing.run();
        try {
            link.database()
                    .aggregate(List.of(
                            raw(new Document("$documents", new Document("$literal", documents))),
                            new Document("$match", new Document("$expr", lease.guard(true))),
                            new Document("$merge", new Document("into", name.name()).append("whenMatched", "fail"))))
                    .comment(lease.comment())
                    .toCollection();
        } catch (MongoServerException whichOneIsNotSaid) {
            return upsert(documents, false);
        } catch (MongoException e) {
            lease.leftUnanswered();
            throw e;
        }
        CrashPoint.AFTER_SHORT_TRANSACTION.pass();
        return List.of();
    }

    private static boolean ordinary(RawBsonDocument document) {
        return document.getByteBuffer().remaining() <= MERGED_BYTES
                && !anyField(
                        document,
                        field -> field.getCurrentName().startsWith("$")
                                || (field.getCurrentBsonType() == BsonType.TIMESTAMP
                                        && field.readTimestamp().getValue() == 0));
    }

    /** At the top level. The test may read the value. */
    private static boolean anyField(RawBsonDocument document, Predicate<BsonReader> test) {
        try (BsonBinaryReader fields =
                new BsonBinaryReader(document.getByteBuffer().asNIO())) {
            fields.readStartDocument();
            while (fields.readBsonType() != BsonType.END_OF_DOCUMENT) {
                fields.readName();
                if (test.test(fields)) {
                    return true;
                }
                if (fields.getState() == AbstractBsonReader.State.VALUE) {
                    fields.skipValue();
                }
            }
        }
        return false;
    }

    /** The driver passes such a document on as it is, and would take any other apart. */
    private RawBsonDocument raw(Document stage) {
        return new RawBsonDocument(stage, link.database().getCodecRegistry().get(Document.class));
    }

    /** Writes that came too late are made again, with the lease's new end, unless a rival has it. */
    private List<BulkWriteError> send(Supplier<List<WriteModel<RawBsonDocument>>> guarded, boolean unvalidated) {
        for (int attempt = 1; attempt <= LATE_TRIES; attempt++) {
            List<BulkWriteError> errors = dryRun ? List.of() : sendOnce(guarded.get(), unvalidated);
            if (errors.stream().noneMatch(error -> ImporterLock.tooLate(error.getCode()))) {
                return errors;
            }
            lease.renew();
        }
        throw new FerryException(
                "Writes to " + link.describe() + " keep arriving more than " + Wording.duration(ImporterLock.TERM)
                        + " late. Import again when the server and the network are less busy.");
    }

    private List<BulkWriteError> sendOnce(List<WriteModel<RawBsonDocument>> writes, boolean unvalidated) {
        if (writes.isEmpty()) {
            return List.of();
        }
        writing.run();
        try {
            link.collection(name)
                    .bulkWrite(
                            writes,
                            new BulkWriteOptions()
                                    .ordered(false)
                                    .comment(lease.comment())
                                    .bypassDocumentValidation(unvalidated ? true : null));
        } catch (MongoBulkWriteException e) {
            if (e.getWriteConcernError() != null) {
                throw e;
            }
            return e.getWriteErrors();
        } catch (MongoServerException answered) {
            throw answered;
        } catch (MongoException e) {
            lease.leftUnanswered();
            throw e;
        }
        CrashPoint.AFTER_SHORT_TRANSACTION.pass();
        return List.of();
    }
}
