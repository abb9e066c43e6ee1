package dev.recordferry.database.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import dev.recordferry.database.TableMapping;
import dev.recordferry.database.TempSpace;
import dev.recordferry.database.TempSpace.KeySet;
import dev.recordferry.database.TempSpace.Pile;
import dev.recordferry.database.Violation;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.model.Key;
import dev.recordferry.model.Lines;
import dev.recordferry.model.Operation;
import dev.recordferry.model.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/** The documents and keys that wait for one collection, and the reasons why some of them cannot be written. */
final class StagingTable implements AutoCloseable {
    private static final int DOCUMENT_BYTES = 16 << 20;
    private static final int LARGE_BYTES = 1 << 20;

    private final TableMapping destination;
    private final MongoCollection<RawBsonDocument> collection;
    private final @Nullable Bson keep;
    private final TempSpace space;
    private final Pile upserts;
    private final Pile deletes;

    /** The rows from the first large one on. Parsing several at once, beside the files that are being read, would fill the heap. */
    private final Pile unparsed;

    private final Map<String, Violation> blockers = new TreeMap<>();
    private @Nullable KeySet upserted;

    StagingTable(Connections link, TableMapping destination, TempSpace space) {
        TableName name = destination.target().name();
        this.destination = destination;
        this.collection = link.collection(name);
        this.keep = destination.keep() == null ? null : Queries.of(link, name, destination.keep());
        this.space = space;
        this.upserts = space.pile();
        this.unparsed = space.pile();
        this.deletes = space.pile();
    }

    void add(Operation operation, List<byte[]> lines) {
        for (byte[] line : lines) {
            if (operation != Operation.DELETE && (line.length > LARGE_BYTES || unparsed.count() > 0)) {
                unparsed.add(line);
            } else {
                parse(operation, line);
            }
        }
    }

    /** To be called after all were added. */
    void seal() {
        unparsed.read().forEach(line -> parse(Operation.UPSERT, line));
        unparsed.close();
    }

    private void parse(Operation operation, byte[] line) {
        String key = String.valueOf(Lines.value(line, 0, Lines.fieldEnd(line, 0)));
        try {
            BsonDocument named = new BsonDocument(Documents.ID, Documents.id(key));
            if (operation == Operation.DELETE) {
                deletes.add(bytes(new RawBsonDocument(named, new BsonDocumentCodec())));
            } else {
                add(key, Documents.document(line));
            }
        } catch (Documents.Malformed malformed) {
            block(Violation.Kind.OTHER, "a step left " + malformed.flaw(), key);
        }
    }

    private void add(String key, RawBsonDocument document) {
        byte[] bytes = bytes(document);
        if (!document.containsKey(Documents.ID) || !key(document).equals(key)) {
            block(Violation.Kind.OTHER, "a step left a document whose _id is not that of its row", key);
        } else if (bytes.length > DOCUMENT_BYTES) {
            block(Violation.Kind.OTHER, "a mask or a step made a document larger than 16 MB", key);
        } else {
            upserts.add(bytes);
        }
    }

    static byte[] bytes(RawBsonDocument document) {
        ByteBuffer buffer = document.getByteBuffer().asNIO();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    static String key(BsonDocument document) {
        return Documents.key(Queries.id(document));
    }

    TableMapping destination() {
        return destination;
    }

    MongoCollection<RawBsonDocument> collection() {
        return collection;
    }

    /** As BSON. */
    Pile upserts() {
        return upserts;
    }

    /** As BSON, with nothing but {@code _id}. */
    Pile deletes() {
        return deletes;
    }

    /** Whether the run has a document with this key. To be asked after all were added. */
    boolean upserts(String key) {
        if (upserted == null) {
            KeySet keys = space.keySet(upserts.count());
            upserts.read()
                    .forEach(bson -> keys.add(key(new RawBsonDocument(bson)).getBytes(UTF_8)));
            upserted = keys;
        }
        return upserted.contains(key.getBytes(UTF_8));
    }

    /** The keys of the target's documents that have one of these ids, and that {@code keep} guards. */
    Set<String> kept(List<BsonValue> ids) {
        return keep == null
                ? Set.of()
                : collection
                        .find(Filters.and(Queries.withIds(ids), keep))
                        .projection(Queries.ONLY_ID)
                        .map(StagingTable::key)
                        .into(new HashSet<>());
    }

    synchronized void block(Violation.Kind kind, String subject, String key) {
        Violation before = blockers.get(kind + subject);
        List<Key> keys = new ArrayList<>(before == null ? List.of() : before.keys());
        if (keys.size() < Violation.KEYS) {
            keys.add(Key.of(List.of(Documents.ID), Lines.field(key)));
        }
        blockers.put(
                kind + subject,
                new Violation(
                        kind,
                        destination.target().name(),
                        List.of(),
                        subject,
                        before == null ? 1 : before.rows() + 1,
                        keys));
    }

    synchronized Stream<Violation> blockers() {
        return List.copyOf(blockers.values()).stream();
    }

    @Override
    public void close() {
        upserts.close();
        deletes.close();
        if (upserted != null) {
            upserted.close();
        }
    }
}
