package dev.recordferry.follow.position;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mongodb.MongoNamespace;
import dev.recordferry.database.bson.Documents;
import dev.recordferry.follow.source.FollowerPosition;
import dev.recordferry.model.FerryException;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32;
import org.apache.commons.lang3.StringUtils;
import org.bson.BSONException;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;

/**
 * Formats and parses a position as one line of JSON, with a format version and a checksum.
 *
 * @param subject begins an error message, as in {@code The position file x}
 */
record PositionText(MongoNamespace namespace, String subject, String resetAdvice) {
    private static final int FORMAT = 1;

    String format(FollowerPosition position) {
        BsonDocument content = new BsonDocument("format", new BsonInt32(FORMAT))
                .append("database", new BsonString(namespace.getDatabaseName()))
                .append("collection", new BsonString(namespace.getCollectionName()))
                .append("replicaSet", new BsonString(position.replicaSet()))
                .append("start", position.start())
                .append("exported", BsonBoolean.valueOf(position.exported()));
        Optional.ofNullable(position.exportedTo()).ifPresent(id -> content.put("exportedTo", id));
        Optional.ofNullable(position.token()).ifPresent(token -> content.put("token", token));
        content.put("checksum", checksum(content));
        return Documents.json(content);
    }

    FollowerPosition parse(String text) {
        try {
            return parse(Documents.parse(StringUtils.stripStart(text, "\uFEFF")));
        } catch (Documents.Malformed | BSONException | StackOverflowError e) {
            throw damaged();
        }
    }

    private FollowerPosition parse(BsonDocument saved) {
        if (saved.getInt32("format").getValue() > FORMAT) {
            throw new FerryException(subject + " was written by a newer RecordFerry", "Upgrade this one.");
        }
        if (!Objects.equals(saved.remove("checksum"), checksum(saved))) {
            throw damaged();
        }
        String owner = saved.getString("database").getValue() + "."
                + saved.getString("collection").getValue();
        if (!owner.equals(namespace.getFullName())) {
            throw new FerryException(
                    subject + " belongs to " + owner + ", not to " + namespace,
                    "Give each follower its own oplogFile.");
        }
        return new FollowerPosition(
                saved.getString("replicaSet").getValue(),
                saved.getTimestamp("start"),
                saved.containsKey("token") ? saved.getDocument("token") : null,
                saved.getBoolean("exported").getValue(),
                saved.get("exportedTo"));
    }

    /** Without it, one corrupted digit in a token could skip events. */
    private static BsonString checksum(BsonDocument content) {
        CRC32 crc = new CRC32();
        crc.update(Documents.json(content).getBytes(UTF_8));
        return new BsonString(Long.toHexString(crc.getValue()));
    }

    private FerryException damaged() {
        return new FerryException(subject + " is damaged", "Restore an earlier copy of it. " + resetAdvice);
    }
}
